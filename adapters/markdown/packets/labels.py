"""Labels inside a section: `**Next steps**` acts as a heading, and `Branch: main` states a fact about the file."""

import re
from typing import Any

from handoff.adapters.markdown.headings import Topic, is_status_word, named_topic, only_names_topic, qualifies_items
from handoff.adapters.markdown.outline import Block, TextSection, label_of

# Labels such as "Status:", "Files:" and "Tests:" describe the text around them, so they stay with it.
_LIFTED: set[Topic] = {
    "goal", "done_when", "start", "next", "remaining", "resume", "later", "constraints", "blockers", "questions",
    "rejected", "decisions", "completed",
}  # fmt: skip
_MARKER = r"(?:[-*+]|\d{1,9}[.)]) "
_BRANCH = re.compile(
    r"^[-*> ]*+(?:current |git )?(?:branch|ветка|rama|브랜치|ブランチ|分支)\**+[:：][* ]*+(?:`([\w./-]+)`|([\w./-]+)$)",
    re.IGNORECASE | re.MULTILINE,
)
_WRITER = re.compile(
    r"^[-*> ]*+(?:from|(?:from|source)[ _]agent|agent)\**+:[* `]*+(\w[\w .-]{0,60})`?$", re.IGNORECASE | re.MULTILINE
)
_PRIVATE = re.compile(r"^[-*> ]*+visibility\**+:[* ]*+private$", re.IGNORECASE | re.MULTILINE)


def lift_labels(
    blocks: list[Block], *, within: Topic | None = None, in_list: bool = False
) -> tuple[list[Block], list[TextSection]]:
    """The blocks that stay in their section, and the parts that a label gives to another topic."""
    staying: list[Block] = []
    parts: list[TextSection] = []
    target, open_ended = staying, False
    for block in blocks:
        label = label_of(block.text) if block.kind == "text" or (block.kind == "item" and target is staying) else None
        topic = named_topic(label[0]) if label else None
        if label and topic and topic != within and _is_lifted(block, topic, label, within, in_list):
            name, rest = label
            # "Next (after review): ..." says more than its topic, so it keeps its label.
            bare = only_names_topic(name) or not rest or re.match(_MARKER, rest)
            content = _below(rest) if bare else [Block("text", block.text)]
            parts.append(TextSection(name, blocks=content))
            open_ended = not rest
            takes_more = block.kind == "text" and (open_ended or rest.endswith((":", "：")))
            target = content if takes_more else staying
            continue
        # A label alone on its line covers what follows, up to the next label; one with text, only its list.
        if block.kind == "text" and ((label and target) or not open_ended):
            target = staying
        target.append(block)
    return staying, parts


def stated(opening: list[Block], state: list[Block]) -> dict[str, Any]:
    """The fields that a file's opening lines, or its account of the state, give outright."""
    top, below = ("\n".join(block.source for block in blocks if block.kind != "code") for blocks in (opening, state))
    fields: dict[str, Any] = {}
    if branch := _BRANCH.search(f"{top}\n{below}"):
        fields["workspace"] = {"branch": branch[1] or branch[2]}
    if writer := _WRITER.search(top):
        fields["source_agent"] = writer[1].strip()
    if _PRIVATE.search(top):
        fields["visibility"] = "private"
    return fields


def _is_lifted(block: Block, topic: Topic, label: tuple[str, str], within: Topic | None, in_list: bool) -> bool:
    name, rest = label
    if topic in ("goal", "summary") and is_status_word(rest):  # As in "task: 2" and "status: paused".
        return False
    if topic == "constraints" and block.kind == "text" and qualifies_items(name):
        return True  # "What not to do: ..." must not pass for one of the steps above it.
    if in_list:  # Here "Goal: ..." belongs to one of the items.
        return block.kind == "text" and not rest and topic in _LIFTED - {"goal", "done_when"}
    return topic in _LIFTED or (within is None and (not rest or topic == "summary"))


def _below(rest: str) -> list[Block]:
    """The text after a label, which is a list when the label was itself a list item."""
    if not re.match(_MARKER, rest):
        return [Block("text", rest)] if rest else []
    return [Block("item", item) for item in re.split(rf"\n(?={_MARKER})", rest)]
