"""An instruction file as statements that each make sense alone."""

import re
from collections.abc import Iterator

from handoff.adapters.files.outline import Block, Section, outline
from handoff.adapters.memory_pages.page import tidy

# Comments, the files that an agent is told to include, and the line that Claude Code opens a new file with.
_NO_STATEMENT = re.compile(r"<!--(?:(?!-->).)*+-->|(?:@\S++\s*+)++|This file provides guidance to [^\n]*+", re.DOTALL)
_TOOL_SETTINGS = re.compile(r"\A\s*+---[ \t]*+\n(?=[\w-]+:).*?\n---[ \t]*+$", re.DOTALL | re.MULTILINE)
_NAMES_THE_FILE = re.compile(r"\.md\b|\b(?:agents?|claude|guidelines|instructions|project)\b", re.IGNORECASE)


def statements(text: str) -> list[str]:
    root = outline(_TOOL_SETTINGS.sub("", text))
    for title in root.children[:1]:
        is_alone = len(root.children) == 1 and title.children
        if title.level == 1 and (is_alone or _NAMES_THE_FILE.search(title.title)):
            title.title = ""
    return list(dict.fromkeys(_under(root, [])))


def _under(section: Section, headings: list[str]) -> Iterator[str]:
    headings = [*headings, section.title] if section.title else headings
    context = f"[{' > '.join(headings)}]" if headings else ""
    for part in _parts([block for block in section.blocks if not _NO_STATEMENT.fullmatch(block.source.strip())]):
        yield tidy(context + ("\n" if part.startswith(("```", "~~~", "|", "    ")) else " ") + part)
    for child in section.children:
        yield from _under(child, headings)


def _parts(blocks: list[Block]) -> list[str]:
    parts: list[str] = []
    lead = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and (block.kind in ("code", "table") or _is_step(block, before)):
            # Code means little without its lead-in, and a step without the others.
            parts[-1] += ("\n" if block.kind == "item" and before.kind == "item" else "\n\n") + block.source
        elif _is_numbered(block):
            parts.append(f"{parts.pop()}\n{block.source}" if before and _leads_in(before) else block.source)
        elif block.kind == "item":
            if before and before.kind == "text":
                lead = parts.pop() + " " if _leads_in(before) else ""
            if block.text:
                parts.append(lead + block.text)
            elif not parts:
                parts.append(lead)
        else:
            lead = ""
            parts.append(block.source)
    return [part for part in parts if part.strip()]


def _is_numbered(block: Block) -> bool:
    return block.kind == "item" and block.source.lstrip()[0].isdigit()


def _is_step(block: Block, before: Block) -> bool:
    return _is_numbered(block) and (_is_numbered(before) or not re.match(r"\s*[01][.)]", block.source))


def _leads_in(block: Block) -> bool:
    """As "Never do these:" does, without which its items would say the opposite."""
    is_label = re.fullmatch(r"\*\*[^*]+\*\*", block.source)
    return block.kind == "text" and bool(is_label or block.source.rstrip("*_").endswith((":", "：")))
