"""Taking work, and what its holder does with it."""

import os
import sys
from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.commands.actions import action
from handoff.adapters.cli.commands.sharing import resume_link
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.base.errors import AlreadyAccepted, NothingToResume

family = Family("Pick work up", session="What an agent is told as its session starts.")


@family.command("resume")
@click.argument("handoff_id", required=False, metavar="[REF|LINK]")
@click.option("--peek", is_flag=True, help="Read the brief without taking the work.")
@click.option("--budget", type=int, metavar="N", help="The brief's size in tokens: 2000 by default, at least 200.")
@click.option("--force", is_flag=True, help="Take work that is held by, or meant for, someone else.")
@click.option("--for", "lease_seconds", metavar="SPAN", help="How long to hold it, such as 30m; 2h by default.")
@inputs.lease_option
@click.option("--session", "session_id", metavar="ID", help="A session may resume again what it holds.")
@click.option("--idempotency-key", metavar="KEY", help="A repeat with this key gets the same handoff and lease.")
def resume(run: Invocation, **arguments: Any) -> None:
    """Take a handoff and print its brief.

    With no REF, it takes the newest work that is your own or meant for you, or else says what was happening
    here. A shared link needs no account.

    Your later commands need no lease, unless others share your token and agent name. A repeat in the same terminal
    prints the brief again. In a script a repeat is refused, so that parallel workers cannot both win, unless you give
    --session.
    """
    if resume_link(run, arguments["handoff_id"], arguments["budget"]):
        return
    arguments["session_id"] = arguments["session_id"] or _terminal_session(run.settings.agent)
    try:
        resumed = run.call("resume", arguments)
    except (AlreadyAccepted, NothingToResume) as refusal:
        held = [header["code"] for header in refusal.details.get("candidates", ()) if header.get("holder")]
        if isinstance(refusal, AlreadyAccepted) or held:
            reference = views.quoted(arguments["handoff_id"] or held[0])
            refusal.add_note(f"To read a brief again: handoff resume {reference} --peek")
        raise
    run.show(resumed, lambda reply: reply.brief)
    if resumed.generated:
        run.advise("\nTo save it: handoff resume --peek --json | jq .generated.packet | handoff create -")
    if resumed.others:
        run.advise(f"\nAlso live:\n{views.headers(resumed.others)}")
    if resumed.lease:
        agent = f" --agent {views.quoted(run.flags['agent'])}" if "agent" in run.flags else ""
        run.advise(f"\n{resumed.code} is {views.standing(resumed)} (lease {resumed.lease}).")
        run.advise(f'When it is done: handoff complete {resumed.code} "The result"{agent}')


@family.command("session start")
@click.option("--session", "session_id", metavar="ID", help="The session that starts.")
def session_start(run: Invocation, **arguments: Any) -> None:
    """Print what a new session is told, without taking any work."""
    from handoff.adapters.local.backend import with_host

    run.perform("session_start", with_host("session_start", arguments), lambda reply: reply.text)


def _terminal_session(agent: str | None) -> str | None:
    """A person who repeats the command is the same holder. Scripts get no session: parallel ones must not all win."""
    if not terminal.is_terminal(sys.stdin, sys.stdout):
        return None
    import hashlib
    import platform

    if sys.platform == "win32":  # The parent there is a launcher, new for each command.
        import ctypes

        shell = ctypes.windll.kernel32.GetConsoleWindow()
    else:
        shell = os.getppid()
    return f"cli-{hashlib.sha256(ascii((platform.node(), shell, agent)).encode()).hexdigest()[:16]}"


_attach_option = click.option("--attach", multiple=True, metavar="FILE", help="A file to deliver with it. Repeatable.")
_files = click.argument("attach", nargs=-1, metavar="FILE...")
_progress = inputs.progress_options
_completing = inputs.options(
    _attach_option, click.option("--reply", is_flag=True, help="Answer a waiting A2A sender with a plain message.")
)

action(family, "complete", "Finish the work that you hold, with its result.", _completing, _progress, says="result")
action(family, "ask", "Ask the sender a question; your lease pauses.", _progress, says="question")
action(family, "attach", "Deliver files before the end.", _files)
action(family, "renew", "Extend your lease.")
action(family, "release", "Put the work that you hold back for someone else.", _progress, says="reason")
action(family, "fail", "Give up the work that you hold, and say why.", _progress, says="reason")
action(family, "decline", "Refuse work that is meant for you.", says="reason")
