"""The packet's lists: how each is headed, typed and edited. The brief, exports, pages, tools and commands read this.

The command line's help reads it too, so it imports nothing heavy. `packet.py` has the fields' types.
"""

from typing import NamedTuple


class ItemKey(NamedTuple):
    name: str
    label: str = ""
    """What comes before its value. An item's first key is its own text, and has none."""
    column: str = ""
    """Its heading in the dashboard's editor, which leaves out a key without one."""


class ListField(NamedTuple):
    name: str
    heading: str
    """In an exported HANDOFF.md. People keep those files, so it never changes."""
    item: str
    """One item, in words."""
    flag: str = ""
    keys: tuple[ItemKey, ...] = ()
    """Those of an item that is more than a text."""
    shown_as: str = ""
    """Its title in a brief and on a page, if that is not the heading."""
    hint: str = ""
    """What a model that saves a handoff is told."""
    is_core: bool = False
    """A brief that has to cut something cuts the others first."""

    @property
    def title(self) -> str:
        return self.shown_as or self.heading


def _text(column: str, *more: ItemKey, name: str = "text") -> tuple[ItemKey, ...]:
    return ItemKey(name, column=column), *more


_RESULT = ItemKey("result", "Result", "Result")
LIST_FIELDS = (
    ListField("next_steps", "Next steps", "Next step", "--next", hint="In order; the first one ready to act on."),
    ListField(
        "constraints", "Constraints", "Standing rule or warning", "--constraint", hint="Standing rules and warnings."
    ),
    ListField(
        "blockers",
        "Blockers",
        "Blocker",
        "--blocker",
        _text("What is in the way", ItemKey("unblock", "To unblock", "What would clear it")),
        is_core=True,
    ),
    ListField("open_questions", "Open questions", "Open question", "--question", is_core=True),
    ListField(
        "decisions",
        "Decisions",
        "Decision",
        "--decision",
        _text("What was chosen", ItemKey("rationale", "Why", "Why")),
        is_core=True,
    ),
    ListField(
        "rejected",
        "Rejected",
        "Dead end",
        "--rejected",
        _text("What was tried", ItemKey("rationale", "Why", "Why it was dropped")),
        shown_as="Dead ends",
        hint="Dead ends: what was tried or dropped, and why.",
        is_core=True,
    ),
    ListField(
        "facts",
        "Facts",
        "Fact",
        "--fact",
        _text("Fact", ItemKey("trust", "Trust", "Trust"), ItemKey("evidence", "Evidence", "Evidence")),
        hint="verified only if you checked it; a guess is inferred.",
    ),
    ListField("completed", "Completed", "Finished step", "--done", shown_as="Already done"),
    ListField(
        "changed_files",
        "Changed files",
        "File",
        "--changed",
        _text(
            "Path in the repository",
            ItemKey("intent", "Intent", "Why it was changed"),
            ItemKey("committed", "Committed"),
            ItemKey("sha256", "SHA-256"),
            name="path",
        ),
    ),
    ListField(
        "commands_run",
        "Commands run",
        "Command",
        keys=_text("Command", _RESULT, ItemKey("summary", "Summary", "What it showed"), name="command"),
    ),
    ListField(
        "validation", "Validation", "Check", keys=_text("What was checked", _RESULT, name="check"), shown_as="Checks"
    ),
    ListField(
        "citations", "Citations", "Citation", keys=(ItemKey("ref"), ItemKey("kind", "Kind")), shown_as="References"
    ),
    ListField(
        "retracts",
        "No longer holds",
        "Retraction",
        shown_as="No longer true",
        hint="Inherited items that no longer hold.",
        is_core=True,
    ),
    ListField("notes", "Notes", "Note", "--note", _text("Note", ItemKey("title", "Title", "Title"))),
)
FIELDS = {field.name: field for field in LIST_FIELDS}
