"""Memory: saving, finding, correcting and forgetting. Other modules add to this group of commands."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from handoff.adapters.cli import inputs, memory_views, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation, given

_AGENT_OF_SHELL = {"CLAUDE_CODE_SESSION_ID": "claude-code", "CODEX_THREAD_ID": "codex"}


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


def call(run: Invocation, operation: str, arguments: dict[str, Any], **switches: bool | None) -> Any:
    """`switches` are sent even when they are false."""
    from handoff.adapters.backend import prepare
    from handoff.adapters.machine import with_host
    from handoff.gateway.operations import OPERATIONS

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
@click.option("--clear", multiple=True, metavar="FIELD", help="Unset key, valid_from or valid_until. Repeatable.")
@click.option("--version", type=int, metavar="N", help="Refuse unless it is at this version.")
def update(run: Invocation, text: str | None, do_not_answer_from: bool | None, **arguments: Any) -> None:
    """Correct, archive or invalidate a memory."""
    arguments["content"] = inputs.words(run, text, arguments["content"])
    run.show(call(run, "memory_update", arguments, do_not_answer_from=do_not_answer_from), memory_views.receipt)


@family.command("memory forget")
@_one
@inputs.yes_option
def forget(run: Invocation, memory_id: str, yes: bool) -> None:
    """Erase a memory, and keep it from being captured again."""
    if not yes and terminal.can_ask():
        doomed = run.call("memory_get", {"memory_id": memory_id})
        terminal.confirm(f"{memory_views.line(doomed)}\nErase it for good?")
    gone = run.call("memory_forget", {"memory_id": memory_id})
    others = ", with its copies and earlier wordings" if len(gone.erased) > 1 else ""
    run.show(gone, lambda _: f"{gone.memory_id} is erased{others}.")
