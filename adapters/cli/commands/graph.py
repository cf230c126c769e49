"""Questions about past work, the graph behind them, and its copy in Neo4j."""

import os
from pathlib import Path
from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.cli.terminal import one_line

family = Family("Find and read", graph="Read or mirror the graph of handoffs, agents, files and decisions.")

_LONGEST_NAME = 255
__all__ = ["family"]


@family.command("explain")
@click.argument("about", metavar="[REF|PATH]", required=False)
@click.option("--file", metavar="PATH", help="A file or folder, even if a handoff has that name.")
@click.option("--question", type=click.Choice(["who", "blockers", "files", "tests", "next"]), help="Only this one.")
@click.option("--limit", type=int, metavar="N", help="Items in each answer; 10 by default.")
def explain(run: Invocation, about: str | None, file: str | None, **arguments: Any) -> None:
    """Say who last worked on something, and how it stands.

    It answers for a handoff with its chain, for a file or folder, or else for the project: who last worked on it,
    what blocked them, which files changed, which tests passed, and what to do next.
    """
    from handoff.gateway.base.errors import NotFound

    def ask(handoff_id: str | None, path: str | None) -> None:
        about_what = {"handoff_id": handoff_id, "file": path and _from_repository_root(path)}
        run.perform("explain", about_what | arguments, _explanation)

    if not about or file or not (os.path.exists(about) or set(about) & set("/\\.")):
        return ask(about, file)
    if len(about) > _LONGEST_NAME or not about.strip("./"):
        return ask(None, about)
    try:
        ask(about, None)
    except NotFound:
        ask(None, about)


@family.command("graph changes", agent=False)
@inputs.paging_options
def changes(run: Invocation, **arguments: Any) -> None:
    """List the handoffs whose links changed; --json gives the nodes and edges."""

    def view(page: Any) -> str:
        rows = [
            (each.handoff_id, "gone", "", "")
            if each.gone
            else (each.handoff_id, (own := each.nodes[0].properties)["state"], len(each.edges), own["goal"])
            for each in page.items
        ]
        return views.table(("HANDOFF", "STATE", "EDGES", "GOAL"), rows) if rows else ""

    page = run.call("graph_changes", arguments)
    run.show(page, view)
    run.advise(views.more(page.cursor) if page.more else f"That is all. For later changes, add --cursor {page.cursor}")


def _from_repository_root(path: str) -> str:
    """Packets name files from there. A relative path that is not here may be the end of one, so it stays."""
    whole = Path(os.path.abspath(path))
    if not (os.path.exists(path) or os.path.isabs(path) or path.startswith("..")):
        return path
    root = next((folder for folder in (whole, *whole.parents) if os.path.exists(folder / ".git")), None)
    return whole.relative_to(root).as_posix() if root else path


def _explanation(explanation: Any) -> str:
    from handoff.gateway.provenance.api import QUESTIONS

    return "\n\n".join(
        "\n".join([f"{QUESTIONS[answer.question]} {answer.summary}", *map(_finding, answer.items)])
        for answer in explanation.answers
    )


def _finding(item: Any) -> str:

    said = (f"[{item.status}] " if item.status else "") + item.text + (f" ({item.detail})" if item.detail else "")
    by = f", {item.by}" if item.by and str(item.by) != item.text else ""
    cited = f"{item.source.code} v{item.source.version} {item.source.field}{by}, {views.when(item.at)}"
    return f"  - {one_line(said)}\n    {one_line(cited)}"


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

    The password is read from NEO4J_PASSWORD. The database keeps the cursor, so an interrupted sync carries on. Your own
    nodes and relationships are left alone, unless they hang on a node that goes.
    """
    from handoff.adapters.outbound import neo4j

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
        with neo4j.connected(uri, user, os.environ.get("NEO4J_PASSWORD"), database) as transact:
            synced = neo4j.sync(fetch, transact, feed, project_id, full=full)
        run.show(synced, lambda _: f"Handoffs of {project_id}: {synced.updated} updated, {synced.removed} removed.")
        return
    lines = [statement.inlined() for statement in neo4j.schema()]
    for page in neo4j.pages(fetch, cursor):
        lines += [statement.inlined() for statement in neo4j.statements(feed, page)]
        cursor = page.cursor
    if run.as_json:
        terminal.say_json({"project_id": project_id, "statements": lines, "cursor": cursor})
    else:
        terminal.say_bytes("".join(f"{line}\n" for line in lines).encode())
    run.advise(f"For later changes, add --cursor {cursor}")
