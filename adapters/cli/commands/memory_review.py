"""Memory's questions for people: candidates, conflicts, and whether a recall helped."""

import sys
from typing import Any

import click

from handoff.adapters.cli import inputs, memory_views, terminal, views
from handoff.adapters.cli.commands.memory import call, scope_options
from handoff.adapters.cli.commands.memory import family as family
from handoff.adapters.cli.invocation import Invocation
from handoff.gateway.errors import HandoffError

_NOTHING_WAITS = "Nothing waits for review."
_trace = click.argument("trace_id", metavar="TRACE")


@family.command("memory review")
@click.argument("memory_id", required=False, metavar="[ID]")
@click.argument("decision", required=False, metavar="[approve|reject]")
@click.option("--content", metavar="TEXT", help="Approve it in these words instead.")
def review(run: Invocation, **arguments: Any) -> None:
    """Approve or reject candidates.

    With no ID, it asks about each one on a terminal, and lists them anywhere else.
    """
    asking = terminal.can_ask() and not run.as_json
    if arguments["memory_id"] is None and arguments["content"] is not None:
        raise click.UsageError("--content needs the ID of the candidate to approve.")
    if arguments["decision"] or (arguments["memory_id"] and not asking):
        run.perform("memory_review", arguments, memory_views.receipt)
    elif arguments["memory_id"]:
        _ask_about(run, run.call("memory_get", {"memory_id": arguments["memory_id"]}), arguments["content"])
    elif asking:
        queue = _candidates(run).items
        for number, candidate in enumerate(queue, 1):
            terminal.tell(f"\nCandidate {number} of {len(queue)}")
            if not _ask_about(run, candidate):
                break
        terminal.say("" if queue else _NOTHING_WAITS)
    else:
        run.show(_candidates(run), lambda found: memory_views.table(found.items) if found.items else _NOTHING_WAITS)


def _candidates(run: Invocation) -> Any:
    """All of them, as one page. A verified record that is pending waits for `resolve`, and not for review."""
    pending, cursor = [], None
    while True:
        page = run.call("memory_list", {"status": ["pending"], "cursor": cursor})
        pending += page.items
        if not (cursor := page.next_cursor):
            break
    page.items = [each for each in pending if each.trust == "candidate"]
    if len(page.items) < len(pending):
        run.advise("Some memories wait in a conflict: handoff memory conflicts")
    return page


def _ask_about(run: Invocation, candidate: Any, content: str | None = None) -> bool:
    """Whether the person wants to go on."""
    terminal.tell(memory_views.whole(candidate))
    choice = None
    while choice not in ("a", "e", "r", "s", "q"):
        answer = _ask("[a]pprove, [e]dit and approve, [r]eject, [s]kip or [q]uit?")
        choice = "q" if answer is None else answer[:1].lower() or "s"
    if choice == "e" and not (content := _ask("In which words?")):
        return True
    if choice in ("a", "e", "r"):
        decision = {"decision": "reject"} if choice == "r" else {"decision": "approve", "content": content}
        try:
            run.perform("memory_review", {"memory_id": candidate.memory_id, **decision}, memory_views.receipt)
        except HandoffError as refusal:  # Another reviewer may have been quicker. The rest can still be decided.
            terminal.tell(f"{refusal.code}: {refusal}")
    return choice != "q"


def _ask(question: str) -> str | None:
    """None at the end of input."""
    click.echo(f"{question} ", nl=False, err=True)
    line = sys.stdin.buffer.readline()
    return line.decode(errors="replace").strip() if line else None


@family.command("memory reflect")
@click.argument("handoff_id", required=False, metavar="[REF]")
@click.option("--session", "session_id", metavar="ID", help="One of your captured sessions.")
@click.option("--summary", metavar="TEXT|-", help="An account of the run.")
@click.option("--lesson", "lessons", multiple=True, metavar="TEXT", help="Something that you learned. Repeatable.")
def reflect(run: Invocation, summary: str | None, **arguments: Any) -> None:
    """Propose lessons from a finished handoff or run."""
    found = run.call("memory_reflect", {"summary": inputs.words(run, None, summary), **arguments})
    run.show(found, lambda _: memory_views.table(found.items) if found.items else "No candidates.")
    run.advise("To decide on them: handoff memory review" if found.items else "")


@family.command("memory conflicts")
@click.option("--resolved", is_flag=True, help="Those that are settled.")
@inputs.paging_options
def conflicts(run: Invocation, **arguments: Any) -> None:
    """List contradictions between memories."""
    page = run.call("memory_conflicts", arguments)
    run.show(page, lambda _: "\n\n".join(map(memory_views.conflict, page.items)) or "No conflicts.")
    run.advise(views.more(page.next_cursor))


@family.command("memory resolve")
@click.argument("conflict_id", metavar="CONFLICT")
@click.argument("resolution")
@click.option("--content", metavar="TEXT", help="For merge: the statement that replaces both.")
@scope_options
def resolve(run: Invocation, resolution: str, **arguments: Any) -> None:
    """Settle a contradiction.

    RESOLUTION is keep_old, take_new, keep_both, merge, narrow_scope (with the --scope where the new one holds) or
    drop_both.
    """
    settled = call(run, "memory_resolve_conflict", {"resolution": resolution.replace("-", "_"), **arguments})
    run.show(settled, lambda _: memory_views.table([*filter(None, (settled.old, settled.new, settled.merged))]))


@family.command("memory trace")
@_trace
def trace(run: Invocation, **arguments: Any) -> None:
    """Explain what a recall selected, ignored and excluded."""
    run.perform("memory_trace", arguments, memory_views.explained)


@family.command("memory traces")
@inputs.paging_options
def traces(run: Invocation, **arguments: Any) -> None:
    """List your recent recalls."""
    page = run.call("memory_traces", arguments)
    run.show(page, lambda _: memory_views.traces(page.items) if page.items else "You have recalled nothing lately.")
    run.advise(views.more(page.next_cursor))


@family.command("memory feedback")
@_trace
@click.option("--helpful/--unhelpful", default=None, help="Whether the recall helped.")
@click.option("--memory", "memory_id", metavar="ID", help="The one memory that this is about.")
@click.option("--correction", metavar="TEXT", help="What is true instead. It goes to review.")
def feedback(run: Invocation, helpful: bool | None, **arguments: Any) -> None:
    """Say whether a recall helped."""
    if helpful is None and arguments["correction"] is None:
        raise click.UsageError("Say --helpful or --unhelpful, or give a --correction.")
    noted = call(run, "memory_feedback", arguments, helpful=bool(helpful))
    run.show(noted, memory_views.noted)


@family.command("memory cases")
@inputs.paging_options
def cases(run: Invocation, **arguments: Any) -> None:
    """Print your corrections as regression cases, in JSON Lines.

    It prints them all, unless you give --limit or --json.
    """
    import json

    while True:
        page = run.call("memory_cases", arguments)
        run.show(page, lambda page: "\n".join(map(json.dumps, page.items)))
        if run.as_json or arguments["limit"] or not page.next_cursor:
            return run.advise(views.more(page.next_cursor))
        arguments["cursor"] = page.next_cursor
