"""A copy of the graph in Neo4j."""

import os
from typing import Any

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.commands.graph import family
from handoff.adapters.cli.invocation import Invocation

__all__ = ["family"]


@family.command("graph sync", agent=False)
@click.option("--uri", envvar="NEO4J_URI", metavar="URI", help="Such as neo4j://HOST:7687; else NEO4J_URI.")
@click.option("--user", envvar="NEO4J_USERNAME", default="neo4j", metavar="NAME", help="Else NEO4J_USERNAME, or neo4j.")
@click.option("--database", envvar="NEO4J_DATABASE", metavar="NAME", help="Else NEO4J_DATABASE, or the user's own.")
@click.option("--full", is_flag=True, help="Apply everything again, from the beginning.")
@click.option("--print", "prints", is_flag=True, help="Print the Cypher, and connect to no database.")
@click.option("--cursor", metavar="CURSOR", help="With --print: only what changed since an earlier script.")
def sync(
    run: Invocation, uri: str | None, user: str, database: str | None, full: bool, prints: bool, cursor: str | None
) -> None:
    """Bring a Neo4j database up to date with a project's graph.

    The password is read from NEO4J_PASSWORD.
    """
    from handoff.adapters.neo4j import connection, cypher, syncing

    if cursor and (full or not prints):
        raise click.UsageError("--cursor goes with --print, and not with --full. A database keeps its own cursor.")
    if not (prints or uri):
        raise click.UsageError("Say where Neo4j is with --uri or NEO4J_URI, or use --print.")
    project_id = run.call("graph_changes", {"cursor": cursor, "limit": 1}).project_id
    # A cursor means something only to the gateway that gave it.
    feed = f"{project_id} at {(run.settings.url or 'local').rpartition('@')[2].rstrip('/')}"

    def fetch(after: str | None) -> Any:
        return run.call("graph_changes", {"project_id": project_id, "cursor": after})

    if uri and not prints:
        with connection.connected(uri, user, os.environ.get("NEO4J_PASSWORD"), database) as transact:
            synced = syncing.sync(fetch, transact, feed, project_id, full=full)
        run.show(synced, lambda _: f"Handoffs of {project_id}: {synced.updated} updated, {synced.removed} removed.")
        return
    lines = [statement.inlined() for statement in cypher.schema()]
    for page in syncing.pages(fetch, cursor):
        lines += [statement.inlined() for statement in syncing.statements(feed, page)]
        cursor = page.cursor
    if run.as_json:
        terminal.say_json({"project_id": project_id, "statements": lines, "cursor": cursor})
    else:
        terminal.say_bytes("".join(f"{line}\n" for line in lines).encode())
    run.advise(f"For later changes, add --cursor {cursor}")
