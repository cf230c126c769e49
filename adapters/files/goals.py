"""Most files state no goal. Choose the words in them that come closest to one."""

import re

from handoff.adapters.files.headings import subject_of
from handoff.adapters.files.outline import Block, Section, label_of

_SESSION_TOPIC = re.compile(r"\**(?:Session|Topic|Focus|Title)\**:\** ([^\W\d]\S*+ \S++ .+)", re.IGNORECASE)


def is_request(block: Block) -> bool:
    """Whether an untitled text opens with a sentence, rather than with a stamp such as "Date: 2026-05-01"."""
    label = label_of(block.text)
    stamp = label and (len(label[1].split()) < 3 or label[0].lower() in ("title", "date", "last updated"))
    return block.kind == "text" and not stamp


def stand_in(title: str, intro: list[Block], overviews: list[Section], steps: list[str], others: list[str]) -> str:
    """The title; or, if that is only a name or a date, the name with a sentence about the work."""
    subject = subject_of(title)
    about = [found[1] for block in intro if (found := _SESSION_TOPIC.match(block.text))]
    firsts = (block for section in overviews for block in section.blocks[:1])
    about += [block.text for block in firsts if block.kind == "text" and not label_of(block.text)]
    words = len(subject.split()) + len(re.findall(r"[\u3040-\u9fff]", subject)) // 2  # Those scripts have no spaces.
    if words > (3 if about else 2):
        return subject
    line = next(filter(None, map(_opening, about + steps + ([] if subject else others))), "")
    if not line:
        return subject or title or "Handoff"
    return line if subject.lower().removesuffix(" project") in line.lower() else f"{subject}: {line}"


def _opening(text: str) -> str:
    """The first sentence, or as much of it as makes a goal."""
    paragraph = re.split(r"\n(?=\s*+(?:[-*+`]|\d+\.)|\n)", text[:400], maxsplit=1)[0]
    sentence = re.split(r"(?<=[^\d\s]{2}[.!?]) (?=[A-ZА-Я])|(?<=。)", " ".join(paragraph.split()), maxsplit=1)[0]
    sentence = sentence.replace("**", "").rstrip(":： ")
    return sentence if len(sentence) <= 240 else sentence[:240].rsplit(" ", 1)[0] + "…"
