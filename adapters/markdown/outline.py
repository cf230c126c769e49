"""A Markdown text as a tree of sections. Blocks keep their source text, so nothing is lost by parsing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt

from handoff.adapters.markdown.headings import named_topic

# Only block structure is needed. Quotes and link definitions stay paragraphs: the quote rule is quadratic on
# some input, and definitions would leave no token.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "blockquote", "reference"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)[ \t]*+(?:\n|\Z)", re.DOTALL)
_WRAPPED = re.compile(r"(`{3,}+)(?:markdown|md)[ \t]*\n(.*)\n\1", re.DOTALL)
_MARKER = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])(?:[ \t]++|$)")
_BOLD_LABEL = re.compile(r"(?:> ?)?(?:[^\w\s*]{1,2} )?(\*\*|__)([^*\n]{1,120}?)\1([:：]?)(.*)", re.DOTALL)
_PLAIN_LABEL = re.compile(r"(?:> ?)?(\w[\w '’/&-]{0,40})(?::(?=\s|$)|：)(.*)", re.DOTALL)


@dataclass
class Block:
    kind: Literal["text", "item", "code", "table"]
    source: str

    @property
    def text(self) -> str:
        """The source, without a list item's marker and indentation."""
        marker = _MARKER.match(self.source.partition("\n")[0]) if self.kind == "item" else None
        if not marker:
            return self.source
        first, *rest = self.source[marker.end() :].split("\n")
        indent = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
        return "\n".join([first, *(line[indent:] for line in rest)]).strip()


@dataclass
class TextSection:
    title: str = ""
    level: int = 0
    blocks: list[Block] = field(default_factory=list)
    children: list["TextSection"] = field(default_factory=list)

    @property
    def body(self) -> str:
        """Everything under the heading, as Markdown."""
        below = (f"{'#' * child.level} {child.title}\n\n{child.body}".strip() for child in self.children)
        return "\n\n".join(filter(None, [join(self.blocks), *below]))


def join(blocks: list[Block]) -> str:
    gaps = ["", *("\n" if after.kind == "item" else "\n\n" for after in blocks[1:])]
    return "".join(gap + block.source for gap, block in zip(gaps, blocks, strict=False))


def label_of(text: str) -> tuple[str, str] | None:
    """The label and the rest of `**Label:** rest`, `**Label**` or `Label: rest`."""
    if bold := _BOLD_LABEL.match(text):
        _, label, colon, rest = bold.groups()
        if label.endswith(".") and named_topic(label):
            return label.rstrip("."), rest.strip()
        if colon or ":" in label or "：" in label or not rest.partition("\n")[0].strip():
            return label.rstrip(":： "), rest.strip()
    plain = _PLAIN_LABEL.match(text)
    return (plain[1].strip(), plain[2].strip()) if plain else None


def outline(text: str) -> TextSection:
    # Text copied from a web page or a terminal brings no-break spaces and colours, which would hide its structure.
    text = _unwrapped(re.sub(r"\x1b(?:\[[\d;]*[mK]|\(B)", "", text).replace("\xa0", " ").strip("\n"))
    lines = text.split("\n")
    # Cutting at the line where each block starts gives every line to exactly one block.
    starts: dict[int, tuple[str, int, str]] = {0: ("paragraph_open", 0, "")}
    tokens = _PARSER.parse(text)
    for index, token in enumerate(tokens):
        if token.map and token.type == "heading_open" and token.level == 0:
            starts[token.map[0]] = (token.type, int(token.tag[1]), tokens[index + 1].content)
            starts[token.map[1]] = ("paragraph_open", 0, "")
        elif token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open")):
            starts[token.map[0]] = (token.type, 0, "")
    path = [TextSection()]
    for start, end in pairwise([*starts, len(lines)]):
        kind, level, title = starts[start]
        if kind == "heading_open":
            while path[-1].level >= level:
                path.pop()
            section = TextSection(" ".join(title.replace("**", "").lstrip("=").split()), level)
            path[-1].children.append(section)
            path.append(section)
        elif kind != "hr":
            path[-1].blocks += _blocks(kind, [line.rstrip() for line in lines[start:end]])
    return path[0]


def front_matter_blocks(text: str) -> int:
    """How many of the outline's first blocks come from front matter."""
    front = _FRONT_MATTER.match(text.strip("\n"))
    return len(outline(front[0]).blocks) if front else 0


def _unwrapped(text: str) -> str:
    """Without a fence around the whole text, and with front matter as labelled paragraphs."""
    if wrapped := _WRAPPED.fullmatch(text.strip()):
        text = wrapped[2]
    if front := _FRONT_MATTER.match(text):
        fields = re.sub(r"""(?m)^([\w-]+:) *+(?:(["'])(.*)\2$|[|>]-?$)""", r"\1 \3", front[1])
        text = re.sub(r"(?m)^(?=[\w-]+:)", "\n", fields) + "\n\n***\n" + text[front.end() :]
    return text


def _blocks(token: str, lines: list[str]) -> Iterator[Block]:
    kind: Literal["text", "item", "code", "table"]
    cuts = [0]
    if token in ("fence", "code_block", "table_open"):
        kind = "table" if token == "table_open" else "code"
    else:
        kind = "item" if token == "list_item_open" else "text"
        # Markdown runs a label on into the paragraph or item above it; its writer meant a fresh start.
        if token != "html_block":
            cuts += [number for number, line in enumerate(lines) if number and _starts_afresh(line)]
    for start, end in pairwise([*cuts, len(lines)]):
        if source := "\n".join(lines[start:end]).strip("\n"):
            yield Block("text" if start else kind, source)


def _starts_afresh(line: str) -> bool:
    label = label_of(line)
    return label is not None and (not _PLAIN_LABEL.match(line) or named_topic(label[0]) is not None)
