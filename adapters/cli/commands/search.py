"""Reading handoffs, which never takes them."""

from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.base.errors import NotFound

family = Family("Find and read")

_filters = inputs.options(
    click.option("--state", multiple=True, metavar="STATE", help="Such as open, completed or live. Repeatable."),
    click.option("--status", metavar="STATUS", help="Such as blocked or waiting_for_review."),
    click.option("--name", help="With exactly this name."),
    click.option("--file", metavar="PATH", help="That changed this file, or one in this folder."),
    click.option("--agent", metavar="AGENT", help="Sent by, meant for or held by this agent."),
    click.option("--from", "source_agent", metavar="AGENT", help="Sent by this agent."),
    click.option("--to", "target_agent", metavar="AGENT", help="Meant for this agent."),
    click.option("--assignee", metavar="PERSON", help="Meant for this person."),
    click.option("--thread", "thread_id", metavar="ID", help="In this line of work."),
    click.option("--held-by", metavar="AGENT", help="Held by this agent, now or earlier."),
    click.option("--task-id", metavar="ID", help="Part of this A2A task."),
    click.option("--remote-task-id", metavar="ID", help="Delivered to a remote agent as this task."),
    click.option("--message-id", metavar="ID", help="That has this message."),
    click.option("--trace-id", metavar="ID", help="Changed within this trace."),
    click.option("--since", metavar="WHEN", help="Changed since this time, or this long ago, such as 2d."),
    click.option("--until", metavar="WHEN", help="Changed before this time."),
    inputs.paging_options,
)


@family.command("list", agent=False)
@_filters
def list_handoffs(run: Invocation, **filters: Any) -> None:
    """List handoffs, newest first."""
    from handoff.adapters.harnesses.hooks.policy import policy_of

    if policy_of(run.settings).enabled:  # A session that was killed could not ask for its own draft.
        run.call("session_start", {"rescue_only": True})
    _show_page(run, run.call("list", filters))


@family.command("search", agent=False)
@click.argument("words", nargs=-1)
@_filters
def search(run: Invocation, words: tuple[str, ...], **filters: Any) -> None:
    """Find handoffs, best match first.

    WORDS may be a whole question, a path, a name, or a task's, message's, agent's or trace's id.
    Put -- before words that start with a dash.
    """
    _show_page(run, run.call("search", filters | {"query": " ".join(words) or None}))


@family.command("get")
@inputs.reference
@click.option("--markdown", is_flag=True, help="Print a HANDOFF.md, which `create` reads back.")
@click.option("--artifact", metavar="NAME", help="Print the content of one delivered file.")
@click.option("--version", type=int, metavar="N", help="An earlier version of the packet.")
@click.option("--as-of", metavar="WHEN", help="As it was at this time, or this long ago, such as 2h.")
@click.option("--wait", metavar="SPAN", help="Wait this long, such as 90 or 10m, for a result, question or answer.")
@inputs.lease_option
def get(run: Invocation, markdown: bool, artifact: str | None, **arguments: Any) -> None:
    """Read a whole handoff, or wait for its result.

    The exit status is 0 even if --wait runs out of time, so read the state.
    """
    from handoff.adapters.markdown.packets.export import to_markdown

    if sum((markdown, artifact is not None, run.as_json)) > 1:
        raise click.UsageError("Choose one of --markdown, --artifact and --json.")
    handoff = run.call("get", arguments)
    if artifact is None:
        run.show(handoff, to_markdown if markdown else views.whole)
        return
    named = [found for found in handoff.artifacts if artifact in (found.name, found.artifact_id)]
    if not named:
        names = ", ".join(terminal.one_line(found.name or found.artifact_id) for found in handoff.artifacts)
        raise NotFound(f"{handoff.code} has no artifact of that name. It has {names or 'none'}.")
    terminal.say_bytes(b"".join(part.content for part in named[-1].parts))


def _show_page(run: Invocation, page: Any) -> None:
    run.show(page, lambda page: views.hits(page.items) if page.items else "No handoffs were found.")
    run.advise(views.more(page.next_cursor))
