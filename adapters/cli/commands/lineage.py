"""Who passed what to whom, and what changed on the way."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from handoff.adapters.cli import inputs, terminal
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Find and read")


@family.command("trace")
@inputs.reference
@click.option("--mermaid", is_flag=True, help="Print a Mermaid flowchart.")
@click.option("--limit", type=int, metavar="N", help="Show at most this many handoffs, nearest first.")
def trace(run: Invocation, mermaid: bool, **arguments: Any) -> None:
    """Show who passed the work to whom, and when.

    REF may also be the id of an A2A task, a remote task, a message or a trace.
    """
    drawn_as = "mermaid" if mermaid else "json" if run.as_json else "text"
    run.show(run.call("trace", arguments | {"format": drawn_as}), lambda traced: traced.drawing)


@family.command("diff")
@inputs.reference
@click.option("--against", metavar="REF", help="Compare from this other handoff.")
@click.option("--from-version", type=int, metavar="N", help="Compare from this version.")
@click.option("--to-version", type=int, metavar="N", help="Compare to this version instead of the newest.")
def diff(run: Invocation, **arguments: Any) -> None:
    """Show what changed in a handoff.

    By default, since its previous version; for a first version, since the handoff that it came from.
    """
    run.show(run.call("diff", arguments), lambda found: "\n".join(_diff_lines(found)))


def _diff_lines(found: Any) -> Iterator[str]:
    yield f"--- {found.before.code} version {found.before.version}"
    yield f"+++ {found.after.code} version {found.after.version}"
    if not (found.changes or found.inherited):
        yield "The packets are the same."
    for field, changes in groupby(found.changes, lambda change: change.field):
        yield f"{field}:"
        for change in changes:
            if change.change == "reordered":
                yield f"  ~ now in this order: {_said(change.after)}"
                continue
            key = f"{change.item}: " if field in ("workspace", "extra") else ""
            for sign, value in (("-", change.before), ("+", change.after)):
                if value is not None:
                    yield from (f"  {sign} {line}" for line in terminal.harmless(key + _said(value)).split("\n"))
    for field, items in found.inherited.items():
        yield f"{field} that are not repeated, and still hold:"
        yield from (f"  = {terminal.one_line(item.text)}" for item in items)


def _said(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(_said(each) if key == "text" else f"{key}: {_said(each)}" for key, each in value.items())
    return "; ".join(map(_said, value)) if isinstance(value, list) else str(value)
