"""The hook, and turning the recording of agents' steps on or off."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.harnesses.catalog import HARNESSES
from handoff.gateway.base.errors import Misconfigured

if TYPE_CHECKING:
    from handoff.gateway.base.settings import Settings

family = Family("Coding agents", capture="Turn the recording of agents' steps on or off.")


_HOOK = f"""Record one event of a coding agent, read as JSON from input.

`handoff setup` has each harness run this. HARNESS is one of {", ".join(HARNESSES)}. EVENT is the harness's name for
the event, where its JSON has none. A last `--home FOLDER` stands for HANDOFF_HOME. The status is always 0.
"""


@family.command("hook", agent=False, help=_HOOK)
@click.argument("harness", default="")
@click.argument("event", default="")
def hook(run: Invocation, harness: str, event: str) -> None:
    from handoff.adapters.harnesses.hooks.hook import run_hook

    if not harness:
        terminal.tell("Name the harness, as in `handoff hook claude-code`.")
        return
    run_hook([harness, event])


@family.command("capture on", agent=False)
def on(run: Invocation) -> None:
    """Record steps, so that unsaved work can be rescued."""
    # Consent to capture on this machine is not consent for a gateway that the person logs in to later.
    _set(run, "on" if run.settings.url else "auto")


@family.command("capture off", agent=False)
def off(run: Invocation) -> None:
    """Stop recording, and discard the records that wait to be sent."""
    _set(run, "off")


@family.command("capture status", agent=False)
def status(run: Invocation) -> None:
    """Say whether steps are recorded, where they go, and how many wait."""
    _show(run, run.settings)


def _set(run: Invocation, value: str) -> None:
    from dataclasses import replace

    from handoff.adapters.cli.consent import save_setting
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.harnesses.hooks.spool import Spool

    settings = replace(run.settings, capture=value)
    policy = policy_of(settings)
    if os.environ.get("HANDOFF_CAPTURE") and policy_of(run.settings).enabled != policy.enabled:
        raise Misconfigured("HANDOFF_CAPTURE is set, and comes before config.toml. Change or unset it.")
    save_setting(settings.home, "capture", value)
    if value == "off":
        spool = Spool(policy.home, policy.destination)
        spool.remove(spool.names())
    _show(run, settings)


def _show(run: Invocation, settings: Settings) -> None:
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.harnesses.hooks.spool import Spool

    policy = policy_of(settings)
    spool = Spool(policy.home, policy.destination)
    spool.check()
    waiting, skipped = len(spool.names()), spool.skipped()
    if run.as_json:
        shown = {
            name: getattr(policy, name) for name in ("enabled", "assistant", "excluded_paths", "excluded_projects")
        }
        terminal.say_json(shown | {"url": settings.url, "waiting": waiting, "skipped": skipped})
        return
    where = settings.url or "the store on this machine"
    lines = [
        f"Capture is on, for {where}." if policy.enabled else f"Capture is off for {where}. Run `handoff capture on`.",
        f"The assistant's own words: {'captured' if policy.enabled and policy.assistant else 'not captured'}",
        f"Excluded paths: {', '.join(policy.excluded_paths) or 'none'}",
        f"Excluded projects: {', '.join(policy.excluded_projects) or 'none'}",
        f"Records waiting to be sent: {waiting}",
        f"Records skipped as damaged, too old or too many: {skipped}",
    ]
    terminal.say("\n".join(lines))
