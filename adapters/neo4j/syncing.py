"""Follows the gateway's graph changes into a database, or into a script."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from handoff.adapters.neo4j import cypher
from handoff.adapters.neo4j.cypher import Statement
from handoff.gateway.errors import Conflict
from handoff.gateway.graph.models import GraphChanges
from handoff.gateway.handoffs.replies import Reply

Fetch = Callable[[str | None], GraphChanges]
Run = Callable[[Statement], Any]
"""Gives the first value of the result, if there is one."""
Transact = Callable[[Callable[[Run], Any]], Any]


class Synced(Reply):
    project_id: str
    updated: int = 0
    removed: int = 0
    cursor: str | None = None


def pages(fetch: Fetch, cursor: str | None) -> Iterator[GraphChanges]:
    while True:
        yield (page := fetch(cursor))
        if not page.more:
            return
        cursor = page.cursor


def statements(feed: str, page: GraphChanges) -> Iterator[Statement]:
    for change in page.items:
        yield from cypher.applying(change)
    yield cypher.save_cursor(feed, page.cursor)


def sync(fetch: Fetch, transact: Transact, feed: str, project_id: str, *, full: bool = False) -> Synced:
    """A page and its cursor commit together, so a run that is cut short is carried on by the next."""
    synced = Synced(project_id=project_id, cursor=transact(lambda run: run(cypher.lock_cursor(feed))))
    for page in pages(fetch, None if full else synced.cursor):
        transact(partial(_apply, feed, synced.cursor, page))
        gone = sum(change.gone for change in page.items)
        synced.updated += len(page.items) - gone
        synced.removed += gone
        synced.cursor = page.cursor
    return synced


def _apply(feed: str, expected: str | None, page: GraphChanges, run: Run) -> None:
    if run(cypher.lock_cursor(feed)) != expected:  # An older page must not bring back what a newer one removed.
        raise Conflict("Another sync of this project is writing to that database. Let it finish, then run this again.")
    for statement in statements(feed, page):
        run(statement)
