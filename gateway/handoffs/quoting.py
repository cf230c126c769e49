"""Makes packet text safe to put in a brief, while changing as little of it as possible.

The main defence is position: packet text is always inside a list item or a quote, so only the gateway's own words
start a line. Escaping is kept for what could fool a reader even there.
"""

import re

FRAME = "untrusted-handoff"

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
# Terminal controls, bidi controls, invisible characters and lone surrogates. Joiners stay: Persian and emoji need them.
_HIDDEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2060-\u206f\ud800-\udfff\U000e0000-\U000e007f]")
# These are common in honest text, where a replacement mark would be noise.
_ZERO_WIDTH = re.compile(r"[\u061c\u200b\u200e\u200f\ufeff]")

_BRACKETS = r"<\u02c2\u1438\u2039\u2329\u276c\u276e\u27e8\u3008\ufe64\uff1c"
_SLASH = re.compile(r"[/\u2044\u2215\u2571\u27cb\u29f8\uff0f]")
# Alphabets with letters that pass for Latin ones: accented, Greek, Cyrillic, circled, full-width, mathematical...
_LOOK_ALIKES = (
    r"\u00c0-\u02af\u0370-\u058f\u13a0-\u13ff\u1d00-\u1fff\u2100-\u218f\u249c-\u24e9\ua4d0-\ua4ff\uff21-\uff5a"
    r"\U0001d400-\U0001d7ff"
)
# A gap never gives back what it took and ends at the next bracket, which keeps the search linear.
_GAP = rf"(?:[^\w{_BRACKETS}{_LOOK_ALIKES}]|_)*+"
_NAME = _GAP.join(f"[{letter}{letter.upper()}0-9{_LOOK_ALIKES}]" for letter in FRAME if letter.isalpha())
_OPENING = re.compile(rf"[{_BRACKETS}]|&lt;")
_FRAME_TAG = rf"(?:{_OPENING.pattern})({_GAP})(?=({_NAME}))"  # Slow to compile, and most text has no opening.

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
# A single "#" is left alone: the gateway has no such heading, and a script's comments must stay copyable.
_HEADING = re.compile(r"^(\s*)(?=#{2,6}(?:\s|$))")
_UNDERLINE = re.compile(r"^( {0,3})(?=(?:-+|=+)\s*$)")


def one_line(text: str) -> str:
    return " ".join(_harmless(text).split())


def list_item(text: str, marker: str = "- ") -> str:
    first, *rest = _lines(text)
    indent = " " * len(marker)
    return "\n".join([marker + first, *(indent + line if line else "" for line in rest)])


def prose(text: str) -> str:
    if "```" in text:
        return list_item(text)  # Indented code can be copied as it is; quoted code cannot.
    return "\n".join(f"> {line}" if line else ">" for line in _lines(text))


def code(text: str) -> str:
    """A code span, or a fenced block if the text has several lines."""
    text = text.strip()
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    if "\n" in text:
        return f"\n``{ticks}\n{text}\n``{ticks}\n"
    return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"


def _harmless(text: str) -> str:
    text = _LINE_BREAK.sub("\n", _HIDDEN.sub("\ufffd", _ZERO_WIDTH.sub("", text)))
    return (re.sub(_FRAME_TAG, _defuse, text) if _OPENING.search(text) else text).strip()


def _defuse(tag: re.Match[str]) -> str:
    # Any Russian phrase after a "<" fits the pattern, so it takes a slash or the real name to make a tag.
    is_tag = _SLASH.search(tag[1]) or tag[2].lower() == FRAME
    return "[quoted tag] " if is_tag else tag[0]


def _lines(text: str) -> list[str]:
    """The text's lines, with headings escaped outside code blocks."""
    lines: list[str] = []
    fence = ""
    for line in _harmless(text).split("\n"):
        if fence:
            if (end := line.strip()).startswith(fence) and not end.strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif "##" in line:
            line = _HEADING.sub(r"\1\\", line)
        elif lines and lines[-1] and line.lstrip().startswith(("-", "=")):
            line = _UNDERLINE.sub(r"\1\\", line)
        lines.append(line)
    return lines
