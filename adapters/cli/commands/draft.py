"""A draft from what an agent left behind, for work that nothing captured."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.commands import changes
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.harnesses.catalog import HARNESSES, harness_named

if TYPE_CHECKING:
    from handoff.adapters.harnesses.hooks.policy import Policy
    from handoff.adapters.harnesses.logs.records import Tally
    from handoff.adapters.harnesses.logs.session import LoggedSession
    from handoff.adapters.local.backend import Prepared
    from handoff.gateway.sessions.observation import Observation

family = Family("Coding agents")

_HARNESSES = [name for name, harness in HARNESSES.items() if harness.has_log_reader]
_LONG_LOG_BYTES = 5_000_000
_MOST_OTHERS = 3
_LISTED_WHOLE, _OPENING_STEPS = 5, 20


def _harness(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    harness = harness_named(value or "")
    return click.Choice(_HARNESSES).convert(harness.name if harness else value, option, context) if value else None


@family.command("draft", agent=False)
@click.option("--from", "harness", metavar="HARNESS", callback=_harness, help=f"One of {', '.join(_HARNESSES)}.")
@click.option("--session", "wanted", metavar="ID", help="This session: its id, or the start or end of it.")
@click.option("--log", type=Path, metavar="FILE", help="Read this log, wherever it is.")
@click.option("--list", "listing", is_flag=True, help="Only name this folder's sessions and their goals.")
@click.option("--goal", help="What is wanted, in place of what the log says.")
@click.option(
    "--replies/--no-replies",
    default=None,
    help="Draw on the assistant's own words this time, or not. By default you are asked once.",
)
@click.option("--dry-run", is_flag=True, help="Print the brief and save nothing.")
@click.option("--budget", type=click.IntRange(200, 1_000_000), default=2000, metavar="N", help="That brief's tokens.")
@changes.options
@inputs.yes_option
def draft(
    run: Invocation,
    harness: str | None,
    wanted: str | None,
    log: Path | None,
    listing: bool,
    goal: str | None,
    replies: bool | None,
    dry_run: bool,
    budget: int,
    with_changes: bool,
    not_secret: tuple[str, ...],
    yes: bool,
) -> None:
    """Save a draft from an agent's log and from git.

    Takes this folder's newest session of Claude Code, Codex, Gemini CLI, Copilot, Cursor or opencode, or git alone
    if there is none. Logs are only read, and no model is called. The draft is private until you approve it.
    """
    from handoff.adapters.cli.consent import may_keep_replies
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.harnesses.logs import drafts, finding
    from handoff.gateway.base.errors import NotFound

    root = finding.root_of(Path.cwd())
    sessions = finding.sessions_in(log, root, harness) if log else finding.sessions_of(root, harness, terminal.tell)
    if listing:
        _list(run, sessions)
        return
    goal = (goal or "").strip() or None
    chosen = [finding.named(sessions, wanted)] if wanted else sessions
    if replies is None:
        replies = may_keep_replies(run.settings) if chosen and not run.as_json else run.settings.capture_assistant
    policy = policy_of(run.settings)._replace(assistant=replies)
    source: dict[str, Any] = {}
    for passed_over, session in enumerate(chosen):
        reading = _Reading(session, policy)
        if packet := drafts.packet_of(session, reading):
            arguments = drafts.from_session(session, packet, root, policy)
            source = {"session": _facts(session), "skipped": dict(reading.tally.skipped)}
            if passed_over:
                run.advise(f"Passed over {passed_over:,} newer session(s) with no task or work of their own.")
            others = [other for other in sessions if other not in chosen[: passed_over + 1]]
            _report(run, session, reading.tally, others)
            break
    else:
        if log or wanted or harness:
            raise NotFound(
                f"No {harness or 'such'} session here holds a request or any work. "
                "Run `handoff draft` alone to take the newest session of any harness, or else git."
            )
        arguments = drafts.from_git(root, goal, policy)
        run.advise("No session log was found for this folder, so the draft has only what git shows.")

    arguments |= {"goal": goal} if goal else {}
    carrying = changes.attaching(run, arguments, not_secret) if with_changes else arguments
    prepared = run.prepare("create", arguments if dry_run else carrying)
    if not dry_run:
        if with_changes:
            changes.confirm_sending(run, yes)
        code = _save(run, prepared, source)
        if not (source or run.as_json):
            _point_to_rescued(run, root, code)
    elif run.as_json:
        brief = drafts.unsaved_brief(prepared.arguments, budget)
        terminal.say_json({"packet": prepared.arguments, "brief": brief} | source)
    else:
        terminal.say(drafts.unsaved_brief(prepared.arguments, budget))
        for notice in prepared.notices:
            run.advise(f"Note: {notice}")


class _Reading:
    """Reads a session's log, and shows how far a long one has got."""

    def __init__(self, session: LoggedSession, policy: Policy) -> None:
        self._session, self._policy = session, policy
        self._shown = -1

    def __iter__(self) -> Iterator[Observation]:
        from handoff.adapters.harnesses.logs.drafts import observations
        from handoff.adapters.harnesses.logs.records import Tally

        is_long = self._session.log.stat().st_size > _LONG_LOG_BYTES
        self.tally = Tally(self._show) if is_long else Tally()
        return observations(self._session, self.tally, self._policy)

    def _show(self, share: float) -> None:
        in_place = terminal.is_terminal(sys.stderr)
        percent = int(share * 100) if in_place else int(share * 10) * 10
        if percent != self._shown:
            self._shown = percent
            line = f"Reading the {self._session.agent} log: {percent:>3}%"
            if in_place:
                click.echo(f"\r{line}", nl=percent == 100, err=True)
            else:
                terminal.tell(line)


def goal_of(run: Invocation, session: LoggedSession, steps: int | None = None) -> str | None:
    """Return the goal that a draft of this session, or of its first steps, would have. None if nothing was asked or
    done."""
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.harnesses.logs import drafts
    from handoff.gateway.base.redaction import redact

    reading = _Reading(session, policy_of(run.settings))
    packet = drafts.packet_of(session, [*islice(reading, steps)] if steps else reading)
    return redact(packet.goal)[0] if packet else None


def has_work(run: Invocation, session: LoggedSession) -> bool:
    """Whether the session did more than receive a request."""
    from handoff.adapters.harnesses.hooks.policy import policy_of

    return any(step.kind in ("edit", "plan", "command") for step in _Reading(session, policy_of(run.settings)))


def save_session(run: Invocation, session: LoggedSession) -> str:
    """Save a draft of this session, and return its code."""
    from handoff.adapters.cli.consent import may_keep_replies
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.harnesses.logs import drafts, finding
    from handoff.gateway.base.errors import NotFound

    policy = policy_of(run.settings)._replace(assistant=may_keep_replies(run.settings))
    if not (packet := drafts.packet_of(session, _Reading(session, policy))):
        raise NotFound(f"{session.log} no longer holds a request or any work.")
    arguments = drafts.from_session(session, packet, finding.root_of(Path.cwd()), policy)
    return str(_create_once(run, run.prepare("create", arguments)).code)


def _create_once(run: Invocation, prepared: Prepared) -> Any:
    import hashlib

    key = f"draft-{hashlib.sha256(ascii(prepared.arguments).encode()).hexdigest()}"
    created = run.send(prepared._replace(arguments=prepared.arguments | {"idempotency_key": key}))
    if created.state not in ("draft", "open", "accepted", "waiting"):  # The same draft was made before, and has ended.
        created = run.send(prepared)
    return created


def _save(run: Invocation, prepared: Prepared, source: dict[str, Any]) -> str:
    created = _create_once(run, prepared)
    if run.as_json:
        terminal.say_json(created.model_dump(mode="json", exclude_none=True) | source)
    else:
        run.show(created, views.receipt)
        run.advise(f"To read it: handoff get {created.code}\nTo pick it up: handoff resume {created.code}")
    return str(created.code)


def _point_to_rescued(run: Invocation, root: Path, from_git: str) -> None:
    """Hooks may have seen a session whose log is not read. A session's start is what rescues one that was killed."""
    from handoff.adapters.local.git import as_text

    waiting = run.call("session_start", {"workspace": {"cwd": as_text(str(root))}})
    drafts = (each for each in (waiting.shown, *waiting.announced) if each and each.state == "draft")
    if other := next((each for each in drafts if each.code != from_git), None):
        goal = terminal.one_line(other.goal)[:80]
        run.advise(
            f'Draft {other.code} also waits here, and may know more: "{goal}". Read it: handoff get {other.code}'
        )


def _facts(session: LoggedSession) -> dict[str, str]:
    return {
        "session_id": session.session_id,
        "agent": session.agent,
        "updated_at": f"{session.updated_at:%Y-%m-%dT%H:%M:%SZ}",
        "log": str(session.log),
    }


def _list(run: Invocation, sessions: list[LoggedSession]) -> None:
    """A folder may have gigabytes of logs, so older ones are named by how they began."""
    goals = [
        (one, goal_of(run, one, _OPENING_STEPS if age >= _LISTED_WHOLE else None)) for age, one in enumerate(sessions)
    ]
    if run.as_json:
        terminal.say_json({"items": [_facts(one) | ({"goal": goal} if goal else {}) for one, goal in goals]})
    elif sessions:
        rows = ((one.session_id, one.agent, f"{one.updated_at:%Y-%m-%d %H:%M}", goal) for one, goal in goals)
        terminal.say(views.table(("SESSION", "HARNESS", "UPDATED (UTC)", "GOAL"), rows))
    else:
        run.advise("No session log was found for this folder.")


def _report(run: Invocation, session: LoggedSession, tally: Tally, others: list[LoggedSession]) -> None:
    run.advise(
        terminal.one_line(f"Read {session.agent} session {session.session_id}, {views.when(session.updated_at)}.")
    )
    if tally.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(tally.skipped.items()))
        run.advise(f"Skipped {tally.skipped.total():,} record(s): {reasons}.")
    for other in others[:_MOST_OTHERS]:
        run.advise(
            f"Also here: {other.agent}, {views.when(other.updated_at)}: --session {views.quoted(other.session_id)}"
        )
    if len(others) > _MOST_OTHERS:
        run.advise(f"{len(others) - _MOST_OTHERS:,} more: handoff draft --list")
