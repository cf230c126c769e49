"""A remote agent's updates as those who do not speak A2A read them: artifacts, a few comments, and one result."""

import base64
import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import Any

from handoff.adapters.a2a.params import Json, whole_numbers
from handoff.adapters.outbound.delivery.client import without
from handoff.gateway.base.redaction import (
    LOOK_BACK,
    MARK,
    WITHHELD_FILE,
    Secret,
    cut_pieces,
    find_across,
    find_secrets,
    redact_seams,
)
from handoff.gateway.handoffs.messages import RESULT_ID, is_thought, standard_base64

_MOST_COMMENTS = 50
_LONGEST_LABEL = 255
_LONGEST_WORD = 4096
_SHORTEST_HIDDEN = 8
_PLAIN_WORD = re.compile(r"[(\"']?[A-Z]?[a-z]*[.,:;!?)\"']*")
_ONE_TIME_CODE = re.compile(r"\d{6,}")
_HIDDEN = "authorization"


class Summary:
    """Takes a task's updates in order. `chunks` and `remarks` count those that it has given out."""

    def __init__(self, longest_part: int) -> None:
        self.chunks = self.remarks = 0
        self._longest_part = longest_part
        self._chunks: list[Json] = []
        self._tails: dict[str, str] = {}  # How each artifact ends that may have more to come.
        self._remarks: list[Json] = []
        self._turn: list[Json] = []  # All that the agent has said at work since its last question.
        self._comments = 0
        self._moved_on = False
        self._hidden: list[str] = []
        self._said, self._written = _Seams(), _Seams()

    @property
    def has_remarks(self) -> bool:
        """Whether a pause would bring out a comment."""
        return bool(self._remarks) and not _may_go_on(_texts(self._remarks[-64:]))

    def hide(self, answers: Iterable[str]) -> None:
        """Mask these wherever the agent repeats them, whatever they look like."""
        for answer in answers:
            words = [word for word in answer.split() if not _PLAIN_WORD.fullmatch(word)]
            telling = (text for text in (answer.strip(), *words) if len(text) >= _SHORTEST_HIDDEN)
            self._hidden += [*telling, *filter(_ONE_TIME_CODE.fullmatch, words)]

    def add_chunk(self, update: Json) -> None:
        self._chunks.append(update)
        artifact_id = update["artifact"]["artifactId"]
        before = self._tails.pop(artifact_id, "")
        if not update.get("lastChunk"):
            tail = (before if update.get("append") else "") + _all_text(update["artifact"])
            self._tails[artifact_id] = tail[-_LONGEST_WORD:]
        self._moved_on = True

    def add_remark(self, message: Json) -> None:
        self._remarks.append(message)
        self._turn.append(message)
        self._moved_on = False

    def end_turn(self) -> None:
        self._turn = []

    def skip(self, chunks: int, remarks: int) -> None:
        """Drop what an earlier process has stored."""
        del self._chunks[:chunks], self._remarks[:remarks]
        self.chunks, self.remarks = chunks, remarks

    def artifacts(self, *, all_of_them: bool) -> list[Json]:
        """Return the chunks that are due. Those that end in what may be the start of a secret wait for its rest."""
        count = min(() if all_of_them else self._unfinished(), default=len(self._chunks))
        due, self._chunks = self._chunks[:count], self._chunks[count:]
        self.chunks += count
        return self._written.mask(self._masked([chunk for chunk in map(_chunk, due) if chunk["parts"]]))

    def comments(self, *, all_of_them: bool, paused: bool, but_not: str | None = None) -> list[Json]:
        """Return the comments that are due. Messages that were the tokens of one text make one, when it is over."""
        if not (self._remarks and (all_of_them or ((paused or self._moved_on) and self.has_remarks))):
            return []
        due, self._remarks = self._remarks, []
        self.remarks += len(due)
        said = [each for each in _utterances(due) if each["parts"] and text_of(each) != but_not]
        said = said[-max(_MOST_COMMENTS - self._comments, all_of_them) :] if self._may_comment(all_of_them) else []
        self._comments += len(said)
        return [self.envelope(each) for each in said]

    def envelope(self, message: Json) -> Json:
        about = {"message_id": _label(message.get("messageId")), "extensions": message.get("extensions")}
        return self._masked([_holder(message, about)])[0]

    def mask_across(self, said: list[Json]) -> None:
        """Take out of these messages, in place, a secret that runs on from one to the next, or from an earlier one."""
        self._said.mask(said)

    def result(self, last_words: Json | None, artifacts: Sequence[Json]) -> tuple[Json | None, str]:
        """Return the answer alone as an artifact, and whether it was a `message` or `artifacts`.

        It is the agent's last words, else what it delivered, else the last thing that it said at work.
        """
        parts, source = _answer_in(last_words), "message"
        if not parts:
            parts, source = _delivered(artifacts), "artifacts"
        if not parts:
            said = [each for each in _utterances(self._turn) if text_of(each)]
            parts, source = _answer_in(said[-1] if said else None), "artifacts"
        if not parts:
            return None, source
        if all("text" in part for part in parts) and source != "message":
            text, size = "".join(part["text"] for part in parts), self._longest_part // 4 or 1
            parts = [{"text": text[at : at + size]} for at in range(0, len(text), size)]
        return self._masked([_holder({"parts": parts}, {"artifact_id": RESULT_ID, "name": "result"})])[0], source

    def storable(self, value: Any) -> Any:
        return without(_storable(value), dict.fromkeys(self._hidden, f"{MARK}{_HIDDEN}]"))

    def _may_comment(self, is_last: bool) -> bool:
        return is_last or self._comments < _MOST_COMMENTS

    def _unfinished(self) -> set[int]:
        """The places of the chunks that end their artifact, so far, in what could yet turn out to be a secret."""
        held: set[int] = set()
        waiting = {update["artifact"]["artifactId"] for update in self._chunks}
        for artifact_id in waiting & self._tails.keys():
            tail = self._tails[artifact_id]
            begun = [size for each in self._hidden for size in range(1, len(each)) if tail.endswith(each[:size])]
            left = max([len(_open_word(tail)), *begun])
            for place in reversed(range(len(self._chunks))):
                if left <= 0:
                    break
                if (artifact := self._chunks[place]["artifact"])["artifactId"] == artifact_id:
                    held.add(place)
                    left -= len(_all_text(artifact))
        return held

    def _masked(self, holders: list[Json]) -> list[Json]:
        if not self._hidden:
            return holders
        holders = list(self.storable(holders))
        for part in (part for holder in holders for part in holder["parts"] if "raw" in part):
            content = base64.b64decode(standard_base64(part["raw"]))
            if any(each.encode() in content for each in self._hidden):
                del part["raw"]
                part["text"] = WITHHELD_FILE
        parts = [part for holder in holders for part in holder["parts"] if part.get("text")]
        pieces = [part["text"] for part in parts]
        places = (match for each in self._hidden for match in re.finditer(re.escape(each), "".join(pieces)))
        cut = cut_pieces(pieces, [Secret(_HIDDEN, *match.span()) for match in places])
        for part, text in zip(parts, cut, strict=True):
            part["text"] = text
        return holders


class _Seams:
    """Masks a secret that spans messages, or artifacts. The store does that for the chunks of one artifact."""

    def __init__(self) -> None:
        self._earlier: list[str] = []
        self._artifact_id: str | None = None

    def mask(self, holders: list[Json]) -> list[Json]:
        texts: list[list[Json]] = [[{"text": text}] for text in self._earlier]
        for holder in holders:
            if parts := [part for part in holder["parts"] if part.get("text")]:
                if not (texts and holder.get("append") and holder["artifact_id"] == self._artifact_id):
                    texts.append([])
                texts[-1] += parts
                self._artifact_id = holder.get("artifact_id")
        before = ["".join([part["text"] for part in parts]) for parts in texts]
        if secrets := find_across(before):
            parts = [part for each in texts for part in each]
            for part, text in zip(parts, cut_pieces([part["text"] for part in parts], secrets), strict=True):
                part["text"] = text
        self._earlier, room = [], LOOK_BACK
        while before and room > 0:
            self._earlier.insert(0, before.pop()[-room:])
            room -= len(self._earlier[0])
        return holders


def text_of(holder: Json | None) -> str:
    return "".join(part.get("text", "") for part in _answer_in(holder))


def _all_text(artifact: Json) -> str:
    return "".join([part.get("text", "") for part in artifact["parts"]])


def _answer_in(holder: Json | None) -> list[Json]:
    parts = holder["parts"] if holder else ()
    return [part for part in parts if not is_thought(part.get("metadata")) and part.get("text", part) != ""]


def _delivered(artifacts: Sequence[Json]) -> list[Json]:
    """The text of all the artifacts, or else their one piece of data."""
    if texts := [text for artifact in artifacts if (text := text_of(artifact))]:
        return [{"text": "\n\n".join(filter(None, redact_seams(texts)))}]
    data = [part for artifact in artifacts for part in _answer_in(artifact) if part.get("data") is not None]
    return data if len(data) == 1 else []


def _texts(messages: Sequence[Json]) -> list[str]:
    return [text for message in messages if (text := text_of(message))]


def _utterances(messages: Sequence[Json]) -> list[Json]:
    """Join the messages that are the tokens of one text, and leave out the model's thoughts."""
    said = [message | {"parts": parts} for message in messages if (parts := _answer_in(message))]
    utterances: list[Json] = []
    for only_text, group in groupby(said, lambda message: all("text" in part for part in message["parts"])):
        run = list(group)
        texts = [text_of(message) for message in run]
        start = _tokens_start(texts) if only_text else len(run)
        utterances += run[:start]
        if start < len(run):
            utterances.append(run[-1] | {"parts": [{"text": "".join(texts[start:])}]})
    return utterances


def _tokens_start(texts: Sequence[str]) -> int:
    """Where the tokens begin, after any remarks such as "Looking it up". It is the length if there are none."""
    if not _are_tokens(texts):
        return len(texts)
    phrases = [" " in text.strip() for text in texts]
    start = 0
    while sum(phrases) < len(texts) / 3 and phrases[start] and not _meet_at_a_space(*texts[start : start + 2]):
        start += 1
    return start


def _are_tokens(texts: Sequence[str]) -> bool:
    """Whole remarks neither begin nor end with a space, and no secret runs from one into the next."""
    if len(texts) < 2:
        return False
    if sum(_meet_at_a_space(*pair) for pair in pairwise(texts)) >= (len(texts) - 1) / 10:
        return True
    if len(texts) >= 8 and (median(map(len, texts)) <= 5 or not any(" " in text for text in texts)):
        return True
    return len(find_secrets("".join(texts))) > 0 and find_secrets("".join(texts)) != _secrets_apart(texts)


def _secrets_apart(texts: Sequence[str]) -> list[Secret]:
    found, offset = [], 0
    for text in texts:
        found += [Secret(kind, offset + start, offset + end) for kind, start, end in find_secrets(text)]
        offset += len(text)
    return found


def _meet_at_a_space(before: str, after: str) -> bool:
    return before[-1].isspace() or after[0].isspace()


def _may_go_on(texts: Sequence[str]) -> bool:
    return bool(texts) and (_are_tokens(texts) or texts[-1].endswith((" ", "=")) or bool(_open_word(texts[-1])))


def _open_word(text: str) -> str:
    """The word that the text ends in, unless that is too short or too plain to be much of a secret."""
    word = re.match(r"[!-~]*", text[: -_LONGEST_WORD - 1 : -1])
    found = word[0][::-1] if word else ""
    return found if _SHORTEST_HIDDEN <= len(found) < _LONGEST_WORD and not _PLAIN_WORD.fullmatch(found) else ""


def _chunk(update: Json) -> Json:
    artifact = update["artifact"]
    about = {
        "artifact_id": _label(artifact["artifactId"]),
        "name": _label(artifact.get("name")),
        "description": _storable(artifact.get("description")),
        "extensions": artifact.get("extensions"),
    }
    return _holder(artifact, about) | {"append": "append" in update, "last_chunk": "lastChunk" in update}


def _holder(given: Json, about: Json) -> Json:
    fields = about | {"metadata": _storable(given.get("metadata"))}
    parts = [_part(part) for part in given["parts"] if part.get("data", "") is not None]
    return {name: value for name, value in fields.items() if value} | {"parts": parts}


def _part(part: Json) -> Json:
    if len(part) == 1 and "\0" not in part.get("text", "\0"):
        return {"text": part["text"]}
    labels = {"media_type": _label(part.get("mediaType")), "filename": _label(part.get("filename"))}
    content = {name: _storable(value) for name, value in part.items() if name not in ("mediaType", "filename")}
    return content | {name: value for name, value in labels.items() if value}


def _label(text: str | None) -> str | None:
    return _storable(text[:_LONGEST_LABEL]) if text else None


def _storable(value: Any) -> Any:
    return value and without(whole_numbers(value), {"\0": "\ufffd"})
