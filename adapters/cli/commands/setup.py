"""Connecting the coding agents on this machine, and checking that they are."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.commands.bringing import where_local_work_is
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.harnesses.catalog import HARNESSES, Harness, harness_named
from handoff.gateway.base.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from handoff.adapters.harnesses.setup.doctor import Diagnosis
    from handoff.adapters.harnesses.setup.plan import Joining, SetupPlan

family = Family("Coding agents")


_SETUP = f"""Add the MCP server, hooks and skills to your coding agents.

HARNESS is one of {", ".join(HARNESSES)}; by default, all that are installed. The changes are shown first, and your
other settings stay as they are.
"""
_OFFER = "agent_call sends text to agents outside this machine. Let Codex use that tool without asking each time?"


@family.command("setup", agent=False, help=_SETUP)
@click.argument("names", metavar="[HARNESS]...", nargs=-1)
@click.option("--url", metavar="URL", help="Use a team's gateway. A token in HANDOFF_TOKEN is checked and saved.")
@click.option("--remove", is_flag=True, help="Take Handoff out of their settings again.")
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@click.option(
    "--approve-calls/--no-approve-calls",
    default=None,
    help="Let Codex call other agents without asking each time, or not. By default you are asked; --yes approves.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. This does not opt in to the assistant's words.")
@click.option(
    "--snippets", is_flag=True, help="Print what to paste into Claude Desktop, Claude.ai, ChatGPT and others."
)
def setup(
    run: Invocation,
    names: tuple[str, ...],
    url: str | None,
    remove: bool,
    dry_run: bool,
    approve_calls: bool | None,
    yes: bool,
    snippets: bool,
) -> None:
    from dataclasses import replace

    from handoff.adapters.cli.consent import may_keep_replies
    from handoff.adapters.harnesses.setup.launcher import this_launcher
    from handoff.adapters.harnesses.setup.layouts import is_installed
    from handoff.adapters.harnesses.setup.plan import plan

    if remove and (url or snippets):
        raise click.UsageError("--remove takes neither --url nor --snippets. To leave a gateway, run `handoff logout`.")
    if snippets:
        return _print_snippets(run, url)
    named = {harness.name: harness for harness in map(_harness, names)}
    chosen = [*named.values()] or [each for each in HARNESSES.values() if is_installed(each)]
    if not (chosen or url or remove):
        raise NotFound(
            "No coding agent was found. Name one, as in `handoff setup claude-code`, "
            "or run `handoff setup --snippets` for Claude Desktop, Claude.ai and ChatGPT."
        )
    launcher, joining = this_launcher(run.settings.home), _joining(run, url) if url else None
    plans = plan(chosen, launcher, remove=remove, approve_calls=approve_calls)
    gateway_changes = joining.changes if joining else []
    changing = bool(gateway_changes or any(each.files for each in plans))
    asking = changing and not (yes or dry_run)
    if not run.as_json or asking:
        (terminal.tell if run.as_json else terminal.say)(_preview(plans, gateway_changes))
    if asking:
        if not terminal.can_ask():
            raise terminal.NotConfirmed("Nothing was changed. To make these changes unattended, add --yes.")
        terminal.confirm("Make these changes?")
        if approve_calls is None and any(each.approves_calls for each in plans):
            approve_calls = terminal.agrees(_OFFER)
    if not dry_run:
        if joining:
            joining.apply(terminal.tell, may_sign_in=not yes and terminal.can_ask())
        if asking:  # A running harness may have rewritten its settings while the question waited.
            plans = plan(chosen, launcher, remove=remove, approve_calls=approve_calls)
        for each in plans:
            each.apply()
        if not (yes or remove) and any(not each.fault for each in plans):
            may_keep_replies(replace(run.settings, url=joining.url) if joining else run.settings)
    if run.as_json:
        harnesses = [_as_data(each) for each in plans]
        terminal.say_json({"applied": not dry_run, "url": joining.url if joining else None, "harnesses": harnesses})
    else:
        for fault in dict.fromkeys(each.fault for each in plans if each.fault):
            terminal.tell(f"misconfigured: {fault}")
    if not dry_run:
        run.advise("\n".join(_what_next(run, plans, joining, remove)))
    if any(each.fault for each in plans):
        raise click.exceptions.Exit(1)


@family.command("doctor", agent=False)
@click.argument("names", metavar="[HARNESS]...", nargs=-1)
def doctor(run: Invocation, names: tuple[str, ...]) -> None:
    """Check every link from your coding agents to the store.

    Each fault comes with its fix. The exit status is 1 if a check failed.
    """
    from handoff.adapters.harnesses.setup.doctor import examine

    findings = []
    for finding in examine(run.settings, [*map(_harness, names)], lambda: run.call("whoami", {})):
        findings.append(finding)
        if not run.as_json:
            terminal.say(_finding(finding))
    healthy = all(finding.status != "failed" for finding in findings)
    if run.as_json:
        terminal.say_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    if not healthy:
        raise click.exceptions.Exit(1)


def _joining(run: Invocation, url: str) -> Joining:
    from handoff.adapters.harnesses.setup.plan import Joining

    return Joining(run.settings, url)


def _print_snippets(run: Invocation, url: str | None) -> None:
    from handoff.adapters.auth.cli_login.flows import gateway_url
    from handoff.adapters.harnesses.setup.launcher import this_launcher
    from handoff.adapters.harnesses.snippets import local_snippet, snippets

    url = gateway_url(url) if url else run.settings.url or run.settings.public_url
    shown = [local_snippet(*this_launcher(run.settings.home)), *(snippets(url) if url else ())]
    if run.as_json:
        terminal.say_json({"items": [snippet._asdict() for snippet in shown]})
    else:
        terminal.say("\n\n".join(f"# {snippet.title}\n{snippet.where}\n\n{snippet.text}" for snippet in shown))
    if not url:
        run.advise("\nClaude.ai and ChatGPT need a gateway on public HTTPS. Add `--url URL` for their snippets.")


def _preview(plans: list[SetupPlan], gateway_changes: list[str]) -> str:
    lines = ["Gateway", *(f"  {change}" for change in gateway_changes)] if gateway_changes else []
    for each in plans:
        lines.append(each.harness.title + (": skipped" if each.fault else "" if each.files else ": nothing to change"))
        for file in each.files:
            lines += [f"  {file.path}", *(f"    {change}" for change in _folded(file.changes))]
    return "\n".join(lines) or "Nothing to change."


def _folded(changes: list[str]) -> list[str]:
    """The same hook goes on many events, and is shown once."""
    places: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        place, colon, value = change[2:].partition(": ")
        places.setdefault((change[:2], colon + value), []).append(place)
    return [sign + ", ".join(named) + value for (sign, value), named in places.items()]


def _as_data(plan: SetupPlan) -> dict[str, object]:
    files = [{"path": str(file.path), "changes": file.changes} for file in plan.files]
    return {"name": plan.harness.name, "files": files, "error": plan.fault}


def _what_next(run: Invocation, plans: list[SetupPlan], joining: Joining | None, remove: bool) -> list[str]:
    from handoff.adapters.auth.cli_login.saved import same_gateway

    changed = [each.harness for each in plans if each.files and not each.fault]
    if remove:
        return [f"Removed. Your handoffs are still in {run.settings.url or run.settings.home}."] if changed else []
    lines = ["Done. Restart any agent that is running, then check with `handoff doctor`."] if changed else []
    lines += [harness.afterwards for harness in changed if harness.afterwards]
    if joining:
        if not joining.login:
            lines.append(f"Sign in with `handoff login {joining.url}`.")
        if (variable := os.environ.get("HANDOFF_URL")) and not same_gateway(variable, joining.url):
            lines.append("Note: HANDOFF_URL names another gateway, and comes first. Remove it.")
        if not joining.captures:
            lines.append("Capture is off until `handoff capture on`.")
        lines += where_local_work_is(run.settings)
    return lines


def _finding(finding: Diagnosis) -> str:
    line = f"{finding.status:<8} {finding.check:<12} {terminal.one_line(finding.detail)}"
    return f"{line}\n{'':<22}Fix: {finding.fix}" if finding.fix else line


def _harness(typed: str) -> Harness:
    if harness := harness_named(typed):
        return harness
    raise InvalidInput(
        f"Name a harness from: {', '.join(HARNESSES)}. "
        "For Claude Desktop, Claude.ai, ChatGPT and other clients, run `handoff setup --snippets`."
    )
