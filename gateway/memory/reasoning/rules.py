"""Deterministic rules for classifying and extracting statements. They need no model and no credentials."""

import re
from collections.abc import Iterator, Sequence

from handoff.gateway.memory.reasoning.provider import Finding, Kind, Passage
from handoff.gateway.memory.records import MemoryType

_SIGNS: tuple[tuple[MemoryType, str], ...] = (
    ("preference", r"\b(?:i|the user) (?:\w+ )?(?:prefers?|likes?|dislikes?|hates?|wants?)\b|^(?:prefer|call me)\b"),
    ("lesson", r"^(?:lesson|dead end)\b|\b(?:learn(?:ed|t) that|turn(?:ed|s) out|root cause|did(?: not|n't) work)\b"),
    ("tool_note", r"^(?:the )?`[^`]+` (?:\w+ )?(?:needs|requires|fails|hangs|ignores|returns|only|does|cannot|can't)"),
    (
        "procedure",
        r"^(?:please )?(?:always|never|do not|don't|avoid|run|use|keep|make sure|before|after|first|from now on)\b"
        r"|^to \w+[^,:]{0,80}[,:]|\bmust\b",
    ),
)
_LASTING = re.compile(
    r"(?i)\b(?:always|never(?! ?mind)|from now on|going forward|prefers?|remember that|note that|by convention"
    r"|learn(?:ed|t) that|turn(?:ed|s) out|root cause|lesson|next time)\b"
)
_PREAMBLE = re.compile(r"(?i)^(?:also,? |and |please )*(?:remember|note) that ")
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_LONGEST_SENTENCE = 500
_TYPES: dict[Kind, MemoryType] = {
    "constraint": "procedure",
    "decision": "fact",
    "dead_end": "lesson",
    "verified": "fact",
    "worked": "procedure",
}


def classify(content: str) -> MemoryType:
    text = content.strip().lower().replace("’", "'")
    return next((type_ for type_, sign in _SIGNS if re.search(sign, text)), "fact")


def extract(passages: Sequence[Passage]) -> list[Finding]:
    return [
        Finding(sentence, classify(sentence), passage.citation)
        for passage in passages
        if passage.kind in ("request", "account")
        for sentence in _lasting(passage.text)
    ]


def reflect(passages: Sequence[Passage]) -> list[Finding]:
    recorded = [Finding(each.text, _type_of(each), each.citation) for each in passages if each.kind in _TYPES]
    return recorded + extract(passages)


def _type_of(passage: Passage) -> MemoryType:
    said = classify(passage.text)
    return said if said != "fact" and passage.kind in ("constraint", "verified") else _TYPES[passage.kind]


def _lasting(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_QUOTED.sub("\n", text)):
        plain = " ".join(sentence.split()).lstrip("-*# ")
        if len(plain) <= _LONGEST_SENTENCE and plain.count(" ") > 1 and plain[-1] != "?" and _LASTING.search(plain):
            yield _PREAMBLE.sub("", plain)
