"""Cut a section into items that each make sense alone, since a brief may keep only some of them."""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from textwrap import indent

from handoff.adapters.markdown.outline import Block, TextSection

_BOX = re.compile(r"\[([ xX✓✔])\](?:\s+|$)")
_ANY_BOX = re.compile(r"^[ \t]*+(?:[-*+]|\d{1,9}[.)]) \[([ xX✓✔])\]", re.MULTILINE)
_TICKED = re.compile(r"(?:\d{1,2}\. )?\**(?:[✅✔✓☑]|~~[^~]++~~(?:[ *—–-]*+[✅✔✓]|\W*+(?:$|(?i:done|fixed))))")
_NUMBERED = re.compile(r"\W*+(?:[^\W\d]++ ?)?\d{1,2}(?:\.\d{1,2})?[a-z]?(?:[.):：、\ufe0f]| [—–(-])")
_ITEM_NUMBER = re.compile(r"(\d{1,2})[.)] ")
_DONE = (
    "done|completed?|fixed|resolved|shipped|finished|erledigt|fait|hecho|feito|fatto|готово|сделано|已完成|完了|완료"
)
# "Tag it ✅", "Tag it — DONE", "Tag it (done in May)" and "Completed in v2", but not "Get it done".
_DONE_MARK = re.compile(
    rf"[✅✓✔][\W\d]*+$|\*\*:? ?[—–]? ?✅"
    rf"|(?i:✅[ *]*+(?:{_DONE})\b|(?:[—–(（\[]| -)[ *]*+(?:{_DONE})(?:[\d *.-]*+(?:$|[)）\](:])| (?:in|on) ))"
    r"|^\W*+(?:DONE|FIXED|RESOLVED|Completed)\b(?! when)"
)
_DONE_TAG = re.compile(rf"(?:\d{{1,2}}\. )?[*`]*+\[(?:{_DONE}|settled|verified|closed)\b[^]]*+\](?!\()", re.I)
_DONE_STATUS = re.compile(rf"\W*+status\W*+(?:{_DONE})[\W\d_]*?$", re.IGNORECASE | re.MULTILINE)
_DONE_FIELD = re.compile(
    rf"\bstatus: [*`]*+(?:{_DONE})"
    r"(?:_(?!\w*?(?:but|except|not|pend|partial|need|await|(?<=_)un))|[\d *`-]*+(?:$|[;,)]))",
    re.IGNORECASE,
)
_OPEN_MARK = re.compile(r"\b(?:but|except|still|remain\w*|partial\w*|pending|needs?|not)\b|[⏳❌⬜]", re.IGNORECASE)
_TICKED_CELL = re.compile(r"[✅✔✓☑].*|\[x\]|\**(?:done|completed?)\**", re.IGNORECASE)
_STRUCK = re.compile(r"(?:\d{1,2}\. )?\**~~[^~]++~~[ *]*+(?:[-=]{1,2}>|[→⇒➡⟶—–:：(]|- )(.*)")
_ORDER = re.compile(
    r"\W*+(?:add|apply|ask|build|check|choose|clean|commit|confirm|continue|create|decide|delete|deploy|design|enable"
    r"|finish|fix|get|implement|improve|investigate|make|merge|migrate|move|publish|push|refactor|remove|rename|replace"
    r"|rerun|retry|resolve|review|rewrite|rotate|run|send|set|ship|start|test|try|update|upgrade|verify|wire|write) "
    r"|\W*+[a-zç]{3,12}(?:ar|ir) (?:[oa]s?|el|l[oa]s?|una?|uma?) |\W*+[а-я]{3,14}[аияе]ть ",
    re.IGNORECASE,
)
_PATH = re.compile(r"\**`([^`\s]+)`\**|([\w~./\\-]*+)(?=[\s:：]|$)")
_LONGEST_GROUP = 700
_LONGEST_PREFIX = 80


@dataclass
class Item:
    text: str
    done: bool | None = None
    """What its checkbox or tick says, if it has one."""


def items_of(blocks: list[Block]) -> list[Item]:
    # A paragraph that introduces something is grouped with it, and code with whatever is above it.
    groups: list[list[Block]] = []
    introduced = False  # Asked once for each group, as its opening may be long and its items many.
    for block in _with_unindented_parts(blocks):
        if groups and (block.kind == "code" or (block.kind != "text" and introduced)):
            groups[-1].append(block)
        elif groups and introduces(block) and len(groups[-1]) == 1 and _only_leads_in(groups[-1][0]):
            groups[-1] = [Block("text", f"{groups[-1][0].source}\n{block.source}")]
        else:
            groups.append([block])
            introduced = introduces(block)
    return [item for group in groups for item in _grouped(group)]


def items_under(section: TextSection) -> list[Item]:
    """Return a section's items. A subsection is one item if it is one task, else its heading goes before each of its
    items."""
    ticked = says_done(section.title) or bool(_TICKED.match(section.title) or _DONE_STATUS.match(section.body))
    if _is_one_task(section):
        items = [Item(f"{section.title}\n{section.body}".strip())]
    else:
        items = items_of(section.blocks) + [item for child in section.children for item in items_under(child)]
        items = prefixed(section.title, items)
    return [Item(item.text, True) if ticked and item.done is None else item for item in items]


def is_numbered(title: str) -> bool:
    return bool(_NUMBERED.match(title))


def is_order(text: str) -> bool:
    return bool(_ORDER.match(text))


def says_done(title: str) -> bool:
    """Whether a heading, or an item's first line, is marked as finished."""
    line = title.partition("\n")[0][:_LONGEST_GROUP]
    if tag := _DONE_TAG.match(line):  # What follows "[done 2026-05-01]" tells how, in any words.
        return not re.search(r"(?i)\b(?:but|except|partial\w*)\b", tag[0])
    # "~~Copy them~~ → 412 copied" gives a result, but "~~Copy them~~ → move them instead" gives a new step.
    struck = _STRUCK.match(line)
    if struck and not (is_order(struck[1]) or _OPEN_MARK.search(struck[1]) or "instead" in struck[1].lower()):
        return True
    return bool(_DONE_MARK.search(line) or _DONE_FIELD.search(line)) and not _OPEN_MARK.search(line)


def path_in(text: str) -> tuple[str, str] | None:
    """The file path that an item opens with, and the rest of the item."""
    found = _PATH.match(text)
    path = found and (found[1] or found[2])
    if not found or not path or not re.search(r"/|\.[A-Za-z]", path):
        return None
    return path, re.sub(r"^\s*+(?:[—–:：;]|- )?\s*", "", text[found.end() :])


def introduces(block: Block) -> bool:
    text = block.source
    return block.kind == "text" and (
        text.rstrip("*_").endswith((":", "：")) or bool(re.fullmatch(r"\*\*[^*]+\*\*", text))
    )


def _only_leads_in(block: Block) -> bool:
    return len(block.source) <= _LONGEST_PREFIX and introduces(block) and block.source.rstrip("*_").endswith(":")


def _with_unindented_parts(blocks: list[Block]) -> list[Block]:
    """Code and text that were not indented below "1. Build it:" end the list for Markdown, but not for the writer."""
    numbers = {at: int(found[1]) for at, block in enumerate(blocks) if (found := _ITEM_NUMBER.match(block.source))}
    joined, copied, has_parts = [], 0, False
    for start, end in pairwise([*numbers, len(blocks)]):
        item, *parts = blocks[start:end]
        goes_on = numbers.get(end) == numbers[start] + 1 or (has_parts and end == len(blocks))
        leads_in = bool(parts) and (parts[0].kind == "code" or item.source.rstrip("*").endswith((":", "：")))
        if goes_on and leads_in and item.kind == "item":
            below = "\n".join(part.source for part in parts)
            joined += [*blocks[copied:start], Block("item", f"{item.source}\n{indent(below, '   ')}")]
            copied, has_parts = end, True
    return joined + blocks[copied:]


def _is_one_task(section: TextSection) -> bool:
    """A numbered heading is one task however much is said about it, unless its parts are being ticked off."""
    parts = (_item(block) for part in (section, *section.children) for block in part.blocks if block.kind == "item")
    if is_numbered(section.title) and not any(part.done for part in parts):
        return True
    return not section.children and _is_one_item(section.blocks)


def _is_one_item(blocks: list[Block]) -> bool:
    numbered = bool(blocks) and all(block.kind == "item" and block.source.lstrip()[0].isdigit() for block in blocks)
    tracked = any(block.kind == "table" or (block.kind == "item" and _item(block).done is not None) for block in blocks)
    # Commands need the sentences around them, so they may make a longer item.
    room = _LONGEST_GROUP * (3 if any(block.kind == "code" for block in blocks) else 1)
    return not numbered and not tracked and sum(len(block.source) for block in blocks) <= room


def _grouped(group: list[Block]) -> list[Item]:
    first, *rest = group
    if first.kind == "text" and any(block.kind != "code" for block in rest) and not _is_one_item(rest):
        return prefixed(first.source, items_of(rest))
    items = (_rows(first.source) if first.kind == "table" else []) or [_item(first)]
    items[-1].text = "\n".join([items[-1].text, *(block.source for block in rest)]).strip()
    return [item for item in items if item.text]


def prefixed(lead: str, items: list[Item]) -> list[Item]:
    if not items:
        return [Item(lead)] if lead else []
    if not lead:
        return items
    if len(lead) > _LONGEST_PREFIX:  # Too long to repeat.
        return [Item(f"{lead}\n{items[0].text}", items[0].done), *items[1:]]
    lead = lead.replace("**", "").rstrip(":：")
    return [item if item.text.startswith(f"{lead}:") else Item(f"{lead}: {item.text}", item.done) for item in items]


def _item(block: Block) -> Item:
    text = block.text
    if block.kind == "code":
        return Item(text)
    below = set(_ANY_BOX.findall(text))
    if box := _BOX.match(text):
        return Item(text[box.end() :], " " not in {box[1], *below})
    if below:
        return Item(text, " " not in below)
    return Item(text, True if _TICKED.match(text) or (block.kind == "item" and says_done(text)) else None)


def _rows(table: str) -> list[Item]:
    """A row reads `first cell; Column: cell`, so the first column's name is said once, in the first row."""
    header, _, *rows = (
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))]
        for line in table.split("\n")
    )
    if not rows or len(header) > 20 or max(map(len, header)) > _LONGEST_PREFIX:
        return []
    items = []
    unsaid = dict.fromkeys(filter(None, header))
    for row in rows:
        cells = [(name, cell) for name, cell in zip_longest(header, row, fillvalue="") if cell]
        parts = [f"{name}: {cell}" if name and index else cell for index, (name, cell) in enumerate(cells)]
        if cells and cells[0][1].isdigit():  # A bare number says nothing without its column.
            parts[0] = " ".join(cells[0]).strip()
            unsaid.pop(cells[0][0], None)
        for name, _cell in cells[1:]:
            unsaid.pop(name, None)
        ticked = any(_TICKED_CELL.fullmatch(cell) for cell in row)
        items.append(Item("; ".join(parts), True if ticked else None))
    if unsaid:
        items[0].text = f"{items[0].text} ({', '.join(unsaid)})"
    return items
