"""The dashboard's own operations, which no other door offers."""

from handoff.gateway.access.caller import Scope
from handoff.gateway.board import models
from handoff.gateway.operation import Operation, Runs

BOARD = Operation(
    "board",
    "What needs a person in a project, and its newest handoffs by state.",
    models.BoardRequest,
    models.Board,
    Scope.HANDOFF_READ,
    "board.piles:board",
    Runs.SCAN,
)
WATCH = Operation(
    "board_watch",
    "Wait until something that you can see changes in a project.",
    models.WatchRequest,
    models.Watched,
    Scope.HANDOFF_READ,
    "board.watching:watch",
    Runs.READ,
)
