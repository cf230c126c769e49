"""fields.md: the packet, and the moves of the lifecycle."""

from collections.abc import Iterator
from enum import StrEnum

from handoff.gateway.handoffs.lifecycle import MOVES, Action, State
from handoff.gateway.handoffs.packet import Packet
from tools.reference import docstrings, models
from tools.reference.markup import Row, codes, paragraphs, prose, table


def meanings(kind: type[StrEnum]) -> list[Row]:
    return [(f"`{member}`", prose(docstrings.of_attribute(kind, member.name))) for member in kind]


def blocks() -> Iterator[str]:
    yield "# Fields and states"
    yield "## The packet"
    yield from paragraphs(Packet.__doc__)
    yield table(models.HEADINGS, [*models.rows(Packet).values()])
    for model in models.within([Packet]):
        yield from models.section(model)
    yield "## The lifecycle"
    yield table(("State", "Meaning"), meanings(State))
    yield (
        "These are all the legal moves. A project admin may stand in for any party but the clock. A draft that was "
        "never approved goes back to `draft` instead of `open`."
    )
    yield table(("Action", "From", "To", "By", "Meaning"), [*_moves()])


def _moves() -> Iterator[Row]:
    for action, (name, meaning) in zip(Action, meanings(Action), strict=True):
        starts: dict[tuple[str, str], list[State]] = {}
        for state in State:
            if move := MOVES.get((state, action)):
                end = "the same" if move.to is state else f"`{move.to}`"
                starts.setdefault((end, " or ".join(move.by)), []).append(state)
        for place, ((end, parties), states) in enumerate(starts.items()):
            yield name, codes(states), end, parties, "" if place else meaning
