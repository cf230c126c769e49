"""What an agent said and delivered, as one answer with its files."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pydantic import JsonValue

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.delivery.calls.api import News
from handoff.gateway.delivery.calls.questions import is_tool_traffic
from handoff.gateway.handoffs.api import Step
from handoff.gateway.handoffs.messages import EARLIER_RESULT_ID, RESULT_ID, Artifact, Part

_TOO_LONG_FOR_CHANCE = 24


def answer_in(artifacts: Sequence[Artifact]) -> JsonValue:
    """Return what was delivered, then the result. That may be a mere "Done", or may repeat all the rest."""
    result = [piece for each in artifacts if each.artifact_id == RESULT_ID for piece in _pieces(each)]
    last_words = _as_text(result)
    others = (piece for each in artifacts if each.artifact_id != RESULT_ID for piece in _pieces(each))
    pieces = [*(piece for piece in others if not _is_repeated(_as_text([piece]).strip(), last_words)), *result]
    return pieces[0] if len(pieces) == 1 else _as_text(pieces) or None


def files_in(artifacts: Sequence[Artifact], said: Iterable[Part]) -> list[Part]:
    named = (
        part.model_copy(update={"filename": part.filename or artifact.name})
        for artifact in artifacts
        for part in _own_parts(artifact)
    )
    files = (part for part in (*named, *said) if part.raw is not None or part.url)
    return list({(part.raw, part.url, part.filename): part for part in files}.values())


def news_in(steps: Sequence[Step], *, with_pieces: bool) -> list[News]:
    news = []
    for step in steps:
        for chunk in step.artifacts if with_pieces else ():
            if text := "".join(part.text or "" for part in _own_parts(chunk)):
                news.append(News(text=text, artifact_id=chunk.artifact_id))
        if (said := step.standing and step.standing.message) and said.kind == "comment" and said.text:
            news.append(News(text=said.text))
    return news


def _is_repeated(text: str, last_words: str) -> bool:
    """The answer "4" is not repeated by "Checked 4 sources"."""
    if not text or len(text) >= _TOO_LONG_FOR_CHANCE:
        return text in last_words
    return re.search(rf"(?m)^[ \t]*{re.escape(text)}[ \t\r]*$", last_words) is not None


def _own_parts(artifact: Artifact) -> list[Part]:
    parts = () if artifact.artifact_id == EARLIER_RESULT_ID else artifact.parts
    return [part for part in parts if not part.is_thought and not is_tool_traffic(part)]


def _pieces(artifact: Artifact) -> list[JsonValue]:
    """Its runs of text, and its data."""
    pieces: list[JsonValue] = []
    for is_text, group in groupby(_own_parts(artifact), lambda part: part.text is not None):
        run = list(group)
        pieces += ["".join(part.text or "" for part in run)] if is_text else [part.data for part in run]
    return [piece for piece in pieces if piece not in (None, "")]


def _as_text(pieces: Sequence[JsonValue]) -> str:
    return "\n\n".join(piece if isinstance(piece, str) else dump_json(piece) for piece in pieces)
