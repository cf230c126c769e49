"""A program as a worker's function. The operator gives the command; the work reaches it only as input."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from handoff.adapters.client.job import Job
from handoff.adapters.client.worker import Unfit

_CREDENTIALS = ("HANDOFF_TOKEN", "HANDOFF_ENCRYPTION_KEY", "HANDOFF_DATABASE_URL")
_GRACE_SECONDS = 3
_ERROR_BYTES = 8192


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    stdin: str
    """brief, text or json."""
    timeout: float | None
    most_output: int

    def __call__(self, job: Job) -> None:
        with TemporaryDirectory(prefix="handoff-work-") as folder:
            process = self._start(job, Path(folder))
            output, errors = _Capture(process.stdout, self.most_output), _Capture(process.stderr, _ERROR_BYTES)
            try:
                in_time = self._watch(process, job)
            finally:
                _end_group(process)
            content, complaint = output.finish(), errors.finish()
        if job.stopped.is_set():
            return
        if (status := process.returncode) or not in_time:
            ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            ending = ending if in_time else f"did not finish within {self.timeout:g} seconds"
            said = "\n\n".join(filter(None, (_text(complaint), _text(_tail(content, _ERROR_BYTES)))))
            job.fail(f"The command {ending}.\n{said}".strip())
        elif output.is_whole and (b"\0" in content or content.decode(errors="replace").encode() != content):
            file = {"raw": base64.b64encode(content).decode(), "media_type": "application/octet-stream"}
            job.complete(artifacts=[{"name": "output", "parts": [file]}])
        else:
            job.complete(_text(content) or None)

    def _start(self, job: Job, folder: Path) -> "subprocess.Popen[bytes]":
        given = {"handoff": job.handoff, "message": job.message}
        work = {name: each.model_dump(mode="json", exclude_none=True) for name, each in given.items() if each}
        whole = json.dumps(work | {"brief": job.brief}, ensure_ascii=False)
        (folder / "work.json").write_bytes(whole.encode())
        (folder / "input").write_bytes({"brief": job.brief, "text": job.text, "json": whole}[self.stdin].encode())
        environment = {name: value for name, value in os.environ.items() if name not in _CREDENTIALS}
        environment |= {"HANDOFF_WORK_CODE": job.handoff.code, "HANDOFF_WORK_FILE": str(folder / "work.json")}
        if job.trace_context:
            environment.pop("TRACESTATE", None)
            environment |= {name.upper(): value for name, value in job.trace_context.items()}
        with (folder / "input").open("rb") as stdin:
            pipe = subprocess.PIPE
            try:
                return subprocess.Popen(
                    self.command, stdin=stdin, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
                )
            except OSError as error:
                raise Unfit(f"{self.command[0]} cannot be started: {error.strerror}. Its work was put back.") from None

    def _watch(self, process: "subprocess.Popen[bytes]", job: Job) -> bool:
        """Until it exits or the job stops. False if its time ran out first."""
        began = time.monotonic()
        while process.poll() is None and not job.stopped.wait(0.05):
            if self.timeout and time.monotonic() - began > self.timeout:
                return False
        return True


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    """Also after a normal exit: nothing that the command started outlives the job."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class _Capture:
    """Drains a pipe, and keeps its start and its end within `limit` bytes."""

    def __init__(self, pipe: IO[bytes] | None, limit: int) -> None:
        assert pipe
        self._half, self._kept, self._dropped = limit // 2, bytearray(), 0
        self._reader = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._reader.start()

    @property
    def is_whole(self) -> bool:
        return not self._dropped

    def finish(self) -> bytes:
        self._reader.join(1)  # A process that left the group may hold the pipe open for ever.
        kept = bytes(self._kept)
        if self.is_whole:
            return kept
        head, tail = _tail(kept[::-1], self._half)[::-1], _tail(kept, self._half)
        missing = self._dropped + len(kept) - len(head) - len(tail)
        return head + f"\n[{missing:,} bytes of output were left out here.]\n".encode() + tail

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while block := os.read(pipe.fileno(), 65_536):
                self._kept += block
                if (excess := len(self._kept) - 2 * self._half) > 0:
                    del self._kept[self._half : self._half + excess]
                    self._dropped += excess


def _tail(content: bytes, length: int) -> bytes:
    """Not cut inside a word, as half of a secret would no longer be recognised."""
    return content if len(content) <= length else re.sub(rb"\A\S{0,4096}", b"", content[-length:])


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\0", "").rstrip()
