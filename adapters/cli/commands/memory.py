"""Memory: saving, finding, correcting, reviewing and forgetting, and its Markdown files."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, memory_views, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation, given
from handoff.gateway.base.errors import HandoffError

if TYPE_CHECKING:
    from handoff.adapters.markdown.memory.report import Report, Send

_AGENT_OF_SHELL = {"CLAUDE_CODE_SESSION_ID": "claude-code", "CODEX_THREAD_ID": "codex"}

_TYPES = "preference, procedure, fact, tool_note, lesson or summary."
_one = click.argument("memory_id", metavar="ID")
_words = click.argument("words", nargs=-1, metavar="[WORDS]")
_scope = click.option("--scope", metavar="SCOPE", help="user, project, agent, host or tool.")
scope_options = inputs.options(
    _scope, click.option("--scope-id", metavar="NAME", help="The agent, host or tool that it is about.")
)
_record_options = inputs.options(
    click.option("--type", metavar="TYPE", help=_TYPES),
    click.option("--key", help="What it states the value of, such as db.port."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable."),
    click.option("--confidence", type=float, metavar="0..1", help="How sure it is."),
    click.option("--importance", type=float, metavar="0..1", help="How much it matters."),
    click.option("--valid-from", metavar="WHEN", help="When it became true."),
    click.option("--valid-until", metavar="WHEN", help="When it stops being true: a time, or a span such as 30d."),
    click.option("--do-not-answer-from/--answer-from", default=None, help="Keep it on record, but out of every pack."),
)
_situation_options = inputs.options(
    click.option("--host", metavar="NAME", help="Include what is known about this machine. By default, your own."),
    click.option("--tool", "tools", multiple=True, metavar="NAME", help="Include this tool's notes. Repeatable."),
    click.option("--budget", type=int, metavar="TOKENS", help="The most that the pack may cost."),
)
__all__ = ["family"]

_dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
_NOTHING_WAITS = "Nothing waits for review."
_trace = click.argument("trace_id", metavar="TRACE")


class _MemoryFamily(Family):
    """Memory leaves some decisions to people, so a command that an agent's shell runs is that agent's."""

    def command(self, words: str, **options: Any) -> Callable[[Callable[..., None]], click.Command]:
        register = super().command(words, **options)

        def register_attributed(function: Callable[..., None]) -> click.Command:
            @wraps(function)
            def attributed(run: Invocation, /, **arguments: Any) -> None:
                agent = next((name for variable, name in _AGENT_OF_SHELL.items() if os.environ.get(variable)), None)
                if agent and not terminal.can_ask() and not run.settings.agent:
                    run.settings = replace(run.settings, agent=agent)
                function(run, **arguments)

            return register(attributed)

        return register_attributed


family = _MemoryFamily("Find and read", memory="Keep and recall what stays true.")


def call(run: Invocation, operation: str, arguments: dict[str, Any], **switches: bool | None) -> Any:
    """Call a memory operation. `switches` are sent even when they are false."""
    from handoff.adapters.local.backend import prepare, with_host
    from handoff.gateway.registry import OPERATIONS

    chosen = given(with_host(operation, arguments)) | {name: on for name, on in switches.items() if on is not None}
    return run.send(prepare(run.settings, OPERATIONS[operation], chosen))


@family.command("memory remember")
@click.argument("words", nargs=-1, required=True, metavar="TEXT|-")
@scope_options
@_record_options
@click.option("--cite", "citations", multiple=True, metavar="REF", help="A handoff, URL or file. Repeatable.")
@click.option("--supersedes", "supersedes_memory_id", metavar="ID", help="The memory that this one replaces.")
@click.option("--visibility", metavar="WHO", help="project or private, for an agent's, host's or tool's memory.")
@click.option("--source", metavar="SOURCE", help="inferred, if nobody said so: it then waits for review.")
@click.option("--skip-review", is_flag=True, help="Needs the memory:skip_review scope, and is audited.")
def remember(run: Invocation, words: tuple[str, ...], **arguments: Any) -> None:
    """Save one statement that will stay true."""
    content = inputs.words(run, " ".join(words), None)
    run.show(call(run, "memory_remember", {"content": content, **arguments}), memory_views.receipt)


@family.command("memory recall")
@_words
@click.option("--type", multiple=True, metavar="TYPE", help=f"{_TYPES} Repeatable.")
@_scope
@click.option("--true-at", metavar="WHEN", help="What was true then: a time, or a span such as 30d.")
@click.option("--known-at", metavar="WHEN", help="What the gateway would have answered then.")
@click.option("--result-mode", metavar="MODE", help="items, or handoff for a continuation packet.")
@click.option("--task", "task_id", metavar="ID", help="An A2A task whose provenance to point to.")
@click.option("--limit", type=int, metavar="N", help="The most memories to give.")
@_situation_options
def recall(run: Invocation, words: tuple[str, ...], **arguments: Any) -> None:
    """Find what is known about something."""
    _pack(run, "memory_recall", {"query": " ".join(words), **arguments})


@family.command("memory bootstrap")
@_words
@_situation_options
def bootstrap(run: Invocation, words: tuple[str, ...], **arguments: Any) -> None:
    """Print the context for a new session.

    WORDS describe the task at hand, if you know it.
    """
    _pack(run, "continuity_bootstrap", {"query": " ".join(words), **arguments})


def _pack(run: Invocation, operation: str, arguments: dict[str, Any]) -> None:
    found = call(run, operation, arguments)
    run.show(found, lambda _: found.pack)
    run.advise(f"To see why: handoff memory trace {found.trace_id}")


@family.command("memory list")
@_words
@click.option("--status", multiple=True, metavar="STATUS", help="By default, active. Repeatable.")
@click.option("--type", metavar="TYPE", help=_TYPES)
@scope_options
@click.option("--private", is_flag=True, help="Only what is yours alone.")
@click.option("--answerable", is_flag=True, help="Only what recall could answer from, here and now.")
@inputs.paging_options
def list_memories(run: Invocation, words: tuple[str, ...], **arguments: Any) -> None:
    """List memories, newest first."""
    page = run.call("memory_list", {"query": " ".join(words) or None, **arguments})
    nothing = "No memories match. Save one with `handoff memory remember TEXT`."
    run.show(page, lambda _: memory_views.table(page.items) if page.items else nothing)
    run.advise(views.more(page.next_cursor))


@family.command("memory get")
@_one
def get(run: Invocation, **arguments: Any) -> None:
    """Show one memory, whatever its status."""
    run.perform("memory_get", arguments, memory_views.whole)


@family.command("memory update")
@_one
@click.argument("text", required=False, metavar="[TEXT|-]")
@click.option("--content", metavar="TEXT", help="The corrected statement.")
@_record_options
@click.option("--status", metavar="STATUS", help="active, invalidated or archived.")
@click.option("--supersedes", "supersedes_memory_id", metavar="ID", help="Another memory, which this one replaces.")
@click.option("--clear", multiple=True, metavar="FIELD", help="Unset key, valid_from or valid_until. Repeatable.")
@click.option("--version", type=int, metavar="N", help="Refuse unless it is at this version.")
def update(run: Invocation, text: str | None, do_not_answer_from: bool | None, **arguments: Any) -> None:
    """Correct, archive or invalidate a memory."""
    arguments["content"] = inputs.words(run, text, arguments["content"])
    run.show(call(run, "memory_update", arguments, do_not_answer_from=do_not_answer_from), memory_views.receipt)


@family.command("memory forget")
@_one
@click.option("--version", type=int, metavar="N", help="Refuse unless it is at this version.")
@inputs.yes_option
def forget(run: Invocation, memory_id: str, version: int | None, yes: bool) -> None:
    """Erase a memory, and keep it from being captured again."""
    if not yes and terminal.can_ask():
        doomed = run.call("memory_get", {"memory_id": memory_id})
        terminal.confirm(f"{memory_views.line(doomed)}\nErase it for good?")
        version = version or doomed.version
    gone = run.call("memory_forget", {"memory_id": memory_id, "version": version})
    others = ", with its copies and earlier wordings" if len(gone.erased) > 1 else ""
    run.show(gone, lambda _: f"{gone.memory_id} is erased{others}.")


@family.command("memory sync")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--personal", is_flag=True, help="Also write the records that are yours alone.")
@click.option("--pending", is_flag=True, help="Also write the candidates that wait for review.")
@click.option("--adopt", is_flag=True, help="Save pages from another gateway as new records.")
@_dry_run
def sync(run: Invocation, folder: Path, personal: bool, pending: bool, adopt: bool, dry_run: bool) -> None:
    """Write a Markdown page for each record, and read edits back.

    Deleting a page does not forget its record: `handoff memory forget` does. README.md, CLAUDE.md, AGENTS.md and
    hidden files are not pages, and links are not followed. A token needs handoff:read beside the memory scopes.
    """
    from handoff.adapters.markdown.memory.sync import Folder, Sync

    pages = Folder(folder, dry_run=dry_run)
    _report(run, dry_run, lambda send, report: Sync(send, pages, report, personal, pending, adopt).run())


@family.command("memory import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--scope", type=click.Choice(["project", "user"]), help="By default project, or user for your own.")
@_dry_run
def import_(run: Invocation, files: tuple[Path, ...], scope: str | None, dry_run: bool) -> None:
    """Save the statements of a CLAUDE.md or AGENTS.md.

    Importing again adds only what is new, and removes nothing. @file lines are not followed. CLAUDE.local.md and files
    such as ~/.claude/CLAUDE.md become personal records.
    """
    from handoff.adapters.markdown.memory.importing import import_files

    _report(run, dry_run, lambda send, report: import_files(send, files, report, scope))


def _report(run: Invocation, dry_run: bool, work: Callable[[Send, Report], Awaitable[None]]) -> None:
    import asyncio

    from handoff.adapters.local.backend import open_backend
    from handoff.adapters.markdown.memory.report import Report

    report = Report(dry_run=dry_run)

    async def through_backend() -> None:
        async with open_backend(run.settings, "cli") as backend:
            await work(backend.call, report)

    try:
        asyncio.run(through_backend())
    except Exception:
        if report.changes:
            run.advise(_view(report))
        raise
    run.show(report, _view)
    if report.needs_attention:
        raise click.exceptions.Exit(1)


def _view(report: Report) -> str:
    lines = [
        f"{change.action:9}" + terminal.one_line(f"{change.path}: {change.detail}" if change.detail else change.path)
        for change in report.changes
    ]
    counts = [f"{count} {action}" for action, count in Counter(change.action for change in report.changes).items()]
    total = ", ".join([*counts, f"{report.unchanged} unchanged"])
    return "\n".join([*lines, f"Dry run, so nothing was changed: {total}." if report.dry_run else f"{total}."])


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
@click.option("--visibility", metavar="WHO", help="Who reads the correction: project or private.")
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
