"""Questions about past work, and the graph behind them."""

import os
from pathlib import Path
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.cli.terminal import one_line

family = Family("Find and read", graph="Read or mirror the graph of handoffs, agents, files and decisions.")

_LONGEST_NAME = 255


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
    from handoff.gateway.errors import NotFound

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
    from handoff.gateway.graph.models import QUESTIONS

    return "\n\n".join(
        "\n".join([f"{QUESTIONS[answer.question]} {answer.summary}", *map(_finding, answer.items)])
        for answer in explanation.answers
    )


def _finding(item: Any) -> str:

    said = (f"[{item.status}] " if item.status else "") + item.text + (f" ({item.detail})" if item.detail else "")
    by = f", {item.by}" if item.by and str(item.by) != item.text else ""
    cited = f"{item.source.code} v{item.source.version} {item.source.field}{by}, {views.when(item.at)}"
    return f"  - {one_line(said)}\n    {one_line(cited)}"
