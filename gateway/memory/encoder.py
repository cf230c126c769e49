"""A sentence embedding model in ONNX form, from a folder or the Hugging Face hub. It needs the `hybrid` extra."""

import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Vector = NDArray[np.float32]

# The quantized form is a quarter of the size, and quicker on a CPU.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
_MOST_TOKENS = 512


class Encoder:
    def __init__(self, name: str) -> None:
        folder = _folder_of(name)
        weights = _weights_in(folder)
        if not weights:
            raise ValueError("it has no tokenizer.json with a model.onnx beside it or under onnx/")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Requests need the other cores.
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._first_token = bool(_json(folder / _POOLING).get("pooling_mode_cls_token"))
        self._prompts = _json(folder / _PROMPTS).get("prompts") or {}
        self.id = f"{_checksum(weights):08x}-{len(self.record('a test'))}"
        """Vectors compare only if this is the same. It follows the weights, whatever their name or place."""

    def query(self, text: str) -> Vector:
        return self._encode(self._prompts.get("query", "") + text)

    def record(self, text: str) -> Vector:
        return self._encode((self._prompts.get("document") or self._prompts.get("passage", "")) + text)

    def _encode(self, text: str) -> Vector:
        """One at a time: in a batch, a quantized model's answer depends on the other texts."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if vector.ndim == 2:
            vector = vector[0] if self._first_token else vector.mean(axis=0)
        unit: Vector = np.nan_to_num(vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
        return unit


def _folder_of(name: str) -> Path:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ValueError("it is neither a folder nor a hub name such as Xenova/all-MiniLM-L6-v2")
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(name, "tokenizer.json")
    if isinstance(cached, str) and _weights_in(Path(cached).parent):
        return Path(cached).parent
    offered = hub.list_repo_files(name)
    weights = next((each for each in _WEIGHTS if each in offered), None)
    if not weights or "tokenizer.json" not in offered:
        raise ValueError("the hub has no ONNX form of it with a tokenizer.json")
    for each in (_POOLING, _PROMPTS, f"{weights}_data", weights):
        if each in offered:
            hub.hf_hub_download(name, each)
    return Path(hub.hf_hub_download(name, "tokenizer.json")).parent  # Last, as it marks the download complete.


def _weights_in(folder: Path) -> Path | None:
    found = (folder / each for each in _WEIGHTS if (folder / each).is_file())
    return next(found, None) if (folder / "tokenizer.json").is_file() else None


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
