"""Uncommitted work: attaching it to a handoff, and putting it in another checkout."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.base.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from handoff.adapters.local.changes.applying import Plan
    from handoff.adapters.local.changes.archive import Changes, Contents
    from handoff.gateway.handoffs.api import Handoff

family = Family("Pick work up", changes="See and apply the uncommitted work that came with a handoff.")


def _needs_changes(context: click.Context, _: click.Parameter, files: tuple[str, ...]) -> tuple[str, ...]:
    if files and not context.params["with_changes"]:
        raise click.UsageError("--not-secret goes with --with-changes.")
    return files


def options(command: Callable[..., None]) -> Callable[..., None]:
    attach = click.option(
        "--with-changes", is_flag=True, is_eager=True, help="Attach this checkout's uncommitted and unpushed work."
    )
    vouch = click.option(
        "--not-secret",
        multiple=True,
        metavar="FILE",
        callback=_needs_changes,
        help="Send this file's changes, unmasked, though it seems to hold a secret. Repeatable.",
    )
    return attach(vouch(command))


def attaching(run: Invocation, arguments: dict[str, Any], not_secret: Sequence[str]) -> dict[str, Any]:
    """Show what goes and what stays, and return the arguments with this checkout's changes in their message."""
    import base64

    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.local.changes.collecting import collect
    from handoff.gateway.handoffs.changes import as_message, is_changes
    from handoff.gateway.handoffs.messages import Envelope

    excludes = policy_of(run.settings).excludes_path
    changes, excluded = collect(Path.cwd(), excludes, run.settings.max_attachment_bytes, not_secret)
    terminal.tell((_described(changes.contents) + _section("Excluded, and named only here", excluded)).rstrip())
    message = as_message(base64.b64encode(changes.zipped()).decode(), is_empty=changes.is_empty)
    if "message" in arguments:
        own = Envelope.model_validate(
            run.prepare("create", {"message": arguments["message"]}).arguments.get("message") or {}
        )
        own.parts = [part for part in own.parts if not is_changes(part)]
        given = own.model_dump(mode="json", exclude_defaults=True)
        message = given | {"parts": given.get("parts", []) + message["parts"]}
    return arguments | {"message": message}


def are_in(arguments: dict[str, Any]) -> bool:
    from handoff.gateway.handoffs.changes import lifted

    return bool(lifted([arguments.get("message")])[1])


def confirm_sending(run: Invocation, yes: bool) -> None:
    if not yes and terminal.can_ask():
        terminal.confirm(f"Save it with these changes{f' to {run.settings.url}' if run.settings.url else ''}?")


def _section(title: str, lines: Sequence[str]) -> str:
    # A line break in a file's name must not pass for another line of the list.
    shown = "".join("  {}\n".format(line.replace("\n", "\\n")) for line in lines)
    return f"{title}:\n{shown}" if lines else ""


def _described(contents: Contents) -> str:
    going = _section("Unpushed commits", contents.commits) + _section("Changed files", contents.files)
    return (going or "No changes to carry.\n") + _section("Left behind", contents.left)


def _attached(handoff: Handoff) -> tuple[Changes, str]:
    """The changes, and who attached them."""
    from handoff.adapters.local.changes.archive import unzipped
    from handoff.gateway.handoffs.changes import attached, source

    if not (found := attached(handoff.messages)):
        raise NotFound(
            f"{handoff.code} has no changes attached. Where the work is, run: "
            f"handoff update {handoff.code} --with-changes"
        )
    return unzipped(found[1].raw or ""), terminal.one_line(source(*found))


def _handoff(run: Invocation, reference: str) -> Handoff:
    from handoff.adapters.client import links

    if "/s/" in reference and links.parse(reference):
        raise InvalidInput("A link never carries changes. Ask for the file that `handoff get REF --markdown` prints.")
    handoff: Handoff = run.call("get", {"handoff_id": reference})
    return handoff


@family.command("changes show")
@inputs.reference
@click.option("--patch", is_flag=True, help="Print the commits and the uncommitted changes as a diff.")
def show(run: Invocation, handoff_id: str, patch: bool) -> None:
    """List the changes that a handoff carries, and those that stayed behind."""
    from handoff.adapters.local.changes.applying import as_patch

    if patch and run.as_json:
        raise click.UsageError("Choose one of --patch and --json.")
    handoff = _handoff(run, handoff_id)
    changes, sender = _attached(handoff)
    contents = changes.contents
    if patch:
        terminal.say_bytes(as_patch(Path.cwd(), changes))
    elif run.as_json:
        terminal.say_json(contents.model_dump(exclude_none=True) | {"attached_by": sender})
    else:
        terminal.say(
            views.labelled({"Attached by": sender, "Branch": contents.branch or "none", "Commit": contents.base})
        )
        terminal.say(_described(contents))
        run.advise(f"To put them in this checkout: handoff changes apply {handoff.code}")


@family.command("changes apply")
@inputs.reference
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--overwrite", is_flag=True, help="Replace uncommitted work in the same files.")
@click.option("--allow-self-running", is_flag=True, help="Also write files that tools run by themselves.")
def apply(run: Invocation, handoff_id: str, **choices: bool) -> None:
    """Put a handoff's changes in this checkout: all of them, or none.

    You are asked before your own uncommitted work is replaced, and before a file is written that tools run by
    themselves, such as an agent's settings, .envrc or a hook.
    """
    _apply(run, _handoff(run, handoff_id), **choices)


def _apply(
    run: Invocation,
    handoff: Handoff,
    dry_run: bool = False,
    overwrite: bool = False,
    allow_self_running: bool = False,
    ask: bool = False,
) -> bool:
    """Return whether the checkout now has the changes."""
    from handoff.adapters.local.changes import applying

    changes, sender = _attached(handoff)
    declined = False

    def approve(plan: Plan) -> bool:
        nonlocal declined
        run.advise(f"Attached by {sender}.")
        if plan.branch:
            run.advise(terminal.one_line(f"The commits go on the branch {plan.branch}, which is checked out."))
        run.advise(
            (_section("Files", plan.files) + _section("Left behind by the sender", changes.contents.left)).rstrip()
        )
        if ask and (plan.files or plan.branch) and not terminal.agrees("Apply them to this checkout first?"):
            declined = True
            return False
        risks = (
            (plan.overwrites, overwrite, "overwrite", "Your uncommitted work in these would be overwritten"),
            (plan.self_running, allow_self_running, "allow-self-running", "Tools may run these by themselves"),
        )
        for files, allowed, flag, title in risks:
            if not files:
                continue
            if dry_run or allowed:
                run.advise(_section(title, files).rstrip())
            elif terminal.can_ask():
                terminal.confirm(f"{_section(title, files)}Write them?")
            else:
                raise terminal.NotConfirmed(
                    f"Nothing was changed. {_section(title, files)}Read them with `handoff changes show {handoff.code} "
                    f"--patch`. If the user agrees, run this again with --{flag}."
                )
        return not dry_run

    plan = applying.apply(Path.cwd(), changes, approve)
    if declined:
        return False
    has_work = bool(plan.files or plan.branch)
    if run.as_json:
        outcome = {"applied": has_work and not dry_run, "left": changes.contents.left, "attached_by": sender}
        terminal.say_json(plan._asdict() | outcome)
    elif not has_work:
        terminal.say(f"This checkout already has all that {handoff.code} carries.")
    else:
        terminal.say("They apply here. Nothing was changed." if dry_run else f"Applied the changes of {handoff.code}.")
    return not (has_work and dry_run)


def offer(run: Invocation, handoff: Handoff, *, may_ask: bool) -> bool:
    """Say that changes came with the work, and apply them if the person wants. Return whether they did."""
    from handoff.gateway.base.errors import HandoffError
    from handoff.gateway.handoffs.changes import attached, source

    if not (found := attached(handoff.messages)):
        return False
    terminal.tell(terminal.one_line(f"{source(*found)} attached changes to this: handoff changes apply {handoff.code}"))
    if not (may_ask and terminal.can_ask()):
        return False
    try:
        return _apply(run, handoff, ask=True)
    except HandoffError as refusal:
        terminal.tell(refusal.message)
        terminal.confirm("Start the agent without them?")
        return False
