"""From the work that waits in this folder to an agent that is running on it.

The agent accepts the work itself. So its session is the holder, and one that never gets going leaves nothing taken.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from handoff.adapters.cli import terminal, views
from handoff.adapters.cli.commands import changes, draft
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.harnesses.catalog import HARNESSES, Harness, harness_named
from handoff.gateway.base.errors import Ambiguous, InvalidInput, NotFound, NothingToResume

if TYPE_CHECKING:
    from handoff.adapters.harnesses.logs.session import LoggedSession
    from handoff.gateway.handoffs.api import Handoff

family = Family("Pick work up")

_MOST_OFFERED = 20
_CONTINUE = "Continue the work of handoff"
_SAME_MOMENT = timedelta(minutes=1)  # A harness still writes to its log after the last step that a draft holds.


class _Work(NamedTuple):
    goal: str
    branch: str | None
    updated_at: datetime
    handoff: Handoff | None = None
    session: LoggedSession | None = None
    vouched: bool = False
    """The gateway has said that nobody else wrote any of it."""


@family.command("continue", agent=False)
@click.argument("words", nargs=-1, metavar="[HARNESS] [-- ITS OPTIONS]")
@click.option("--work", "reference", metavar="REF", help="This handoff or draft.")
@click.option("--session", metavar="ID", help="This session's log, as `draft --list` names it.")
@click.option("--budget", type=click.IntRange(200, 1_000_000), default=2000, metavar="N", help="The brief's tokens.")
@click.option("--yes", is_flag=True, help="Do not ask about work that others wrote, hold or are meant to do.")
def continue_work(
    run: Invocation, words: tuple[str, ...], reference: str | None, session: str | None, budget: int, yes: bool
) -> None:
    """Start a coding agent on the work that waits here.

    Offers this folder's handoffs, drafts and newest session log, and starts HARNESS with the brief of the one that
    you pick. Words after -- go to the agent's program.
    """
    from handoff.adapters.harnesses import launching
    from handoff.adapters.harnesses.setup.launcher import this_launcher
    from handoff.adapters.harnesses.setup.plan import is_set_up

    if reference and session:
        raise click.UsageError("Give --work or --session, not both.")
    named = words[0] if words and not words[0].startswith("-") else None
    programs = launching.installed()
    harness = _harness(named, [*programs])
    run.flags["agent"] = harness.name
    work = _named(run, reference) if reference else _pick(_logged(run, session) if session else _waiting(run))
    handoff = work.handoff or _drafted(run, work)
    applied = changes.offer(run, handoff, may_ask=not yes)  # Before the brief, which says how the files stand.
    brief = terminal.harmless(run.call("resume", {"handoff_id": handoff.code, "peek": True, "budget": budget}).brief)

    me = run.call("whoami", {}).subject
    force = _needs_force(handoff, me, harness)
    if not yes and (force or not (work.vouched or _is_all_by(me, handoff))):
        _confirm(handoff, brief, harness, force)

    request = ("The attached changes are applied already. " if applied else "") + _request(handoff.code, force)
    prompt = f"{request}\n\n{brief}"
    terminal.tell(f"Starting {harness.title} on {handoff.code}: {views.title(handoff)}")
    if not harness.before_prompt:
        is_hooked = is_set_up(harness, this_launcher(run.settings.home))
        terminal.tell(f"It waits for a first message. Tell it: {'go' if is_hooked else request}")
    status = launching.start(harness, programs[harness.name], words[bool(named) :], prompt, request)
    click.get_current_context().exit(status)


def _harness(typed: str | None, installed: list[str]) -> Harness:
    choices = f"Installed: {', '.join(installed)}." if installed else f"None of {', '.join(HARNESSES)} is on the PATH."
    if typed:
        if not (harness := harness_named(typed)):
            raise NotFound(f"{terminal.one_line(typed)} is not a harness that Handoff knows. {choices}")
        if harness.name not in installed:
            raise NotFound(f"{harness.title} is not installed: {harness.programs[-1]} is not on the PATH. {choices}")
        return harness
    if not installed:
        raise NotFound(f"There is no agent to start. {choices}")
    if len(installed) == 1:
        return HARNESSES[installed[0]]
    if not terminal.can_ask():
        raise Ambiguous(f"Name the agent to start, as in `handoff continue {installed[0]}`. {choices}")
    terminal.tell("\n".join(f"{number}  {HARNESSES[name].title}" for number, name in enumerate(installed, 1)))
    return HARNESSES[installed[_ask_which("agent", len(installed))]]


def _ask_which(kind: str, count: int) -> int:
    numbers = [str(number) for number in range(1, count + 1)]
    while answer := terminal.ask(f"Which {kind}? [1-{count}, or Enter to stop] ").rstrip("."):
        if answer in numbers:
            return numbers.index(answer)
    raise terminal.NotConfirmed("No agent was started.")


def _saved(handoff: Handoff, vouched: bool = False) -> _Work:
    branch = handoff.workspace.branch if handoff.workspace else None
    return _Work(views.title(handoff), branch, handoff.updated_at, handoff, vouched=vouched)


def _named(run: Invocation, reference: str) -> _Work:
    from handoff.gateway.handoffs.lifecycle import LIVE

    handoff = run.call("get", {"handoff_id": reference})
    if handoff.latest:
        handoff = run.call("get", {"handoff_id": handoff.latest.handoff_id})
    if handoff.state not in LIVE:
        raise NothingToResume(f"{handoff.code} is {handoff.state}. To open a copy: handoff retry {handoff.code}")
    return _saved(handoff)


def _waiting(run: Invocation) -> list[_Work]:
    """What a new session would be told of or has no room for, then the newest log unless its work is among that."""
    from handoff.adapters.local.git import as_text
    from handoff.gateway.sessions.api import MOST_ANNOUNCED

    told = run.call("session_start", {"workspace": {"cwd": as_text(str(Path.cwd()))}})
    live = [header for header in told.announced if header.state != "expired"]
    saved = [_saved(told.shown, vouched=True)] if told.shown else []
    saved += [_saved(run.call("get", {"handoff_id": header.handoff_id})) for header in live]
    if len(told.announced) >= MOST_ANNOUNCED:
        saved += _more_beside([each.handoff for each in saved if each.handoff], run)
    return saved + [log for log in _logged(run, None) if not any(_covers(each, log) for each in saved)]


def _more_beside(known: list[Handoff], run: Invocation) -> list[_Work]:
    """A project may span folders, so only work from the same places."""

    def place(handoff: Handoff) -> str | None:
        return handoff.workspace.repo or handoff.workspace.cwd if handoff.workspace else None

    page = run.call("list", {"state": ["live"], "project_id": known[0].project_id, "limit": _MOST_OFFERED})
    codes, places = {each.code for each in known}, {None, *map(place, known)}
    more = (run.call("get", {"handoff_id": header.handoff_id}) for header in page.items if header.code not in codes)
    return [_saved(handoff) for handoff in more if place(handoff) in places]


def _covers(saved: _Work, log: _Work) -> bool:
    same_session = saved.handoff and log.session and saved.handoff.session_id == log.session.session_id
    return bool(same_session) and log.updated_at < saved.updated_at + _SAME_MOMENT


def _logged(run: Invocation, wanted: str | None) -> list[_Work]:
    from handoff.adapters.harnesses.logs import finding

    sessions = finding.sessions_of(finding.root_of(Path.cwd()), None, terminal.tell)
    for session in [finding.named(sessions, wanted)] if wanted else sessions:
        goal = draft.goal_of(run, session)
        # A session that this command started, and that never got going, holds only the request.
        if goal and (wanted or _CONTINUE not in goal or draft.has_work(run, session)):
            return [_Work(goal, session.branch, session.updated_at, session=session)]
    return []


def _pick(found: Sequence[_Work]) -> _Work:
    if not found:
        raise NothingToResume(
            "No handoff, draft or session log here holds work to continue. `handoff list` shows every handoff, and "
            '`handoff draft --goal "What is wanted"` makes a draft from git.'
        )
    if len(found) == 1:
        return found[0]
    rows = ((number, *_source(work), work.branch, _age(work), work.goal[:100]) for number, work in enumerate(found, 1))
    table = views.table(("#", "WORK", "FROM", "BRANCH", "AGE", "GOAL"), rows)
    if not terminal.can_ask():
        raise Ambiguous(f"There is more than one piece of work here. Choose with `work` or `session`.\n{table}")
    terminal.tell(table)
    return found[_ask_which("work", len(found))]


def _source(work: _Work) -> tuple[str, str]:
    if handoff := work.handoff:
        author = " for ".join(filter(None, (handoff.source_agent, handoff.created_by.subject)))
        return f"{handoff.code} ({handoff.state})", author
    assert work.session
    return f"{work.session.session_id[-8:]} (log)", work.session.agent


def _age(work: _Work) -> str:
    minutes = max(0, (datetime.now(UTC) - work.updated_at) // timedelta(minutes=1))
    return f"{minutes}m" if minutes < 60 else f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // 1440}d"


def _drafted(run: Invocation, work: _Work) -> Handoff:
    assert work.session
    handoff: Handoff = run.call("get", {"handoff_id": draft.save_session(run, work.session)})
    return handoff


def _is_all_by(me: str, handoff: Handoff) -> bool:
    """A record does not say who wrote its later versions, or all that it inherits, so those may be anyone's."""
    writers = {handoff.created_by.subject, *(message.subject for message in handoff.messages)}
    return writers == {me} and handoff.version == 1 and not (handoff.inherited or handoff.artifacts)


def _needs_force(handoff: Handoff, me: str, harness: Harness) -> bool:
    from handoff.gateway.base.agent_names import addresses, agent_key, same_agent
    from handoff.gateway.handoffs.lifecycle import HELD

    if handoff.state in HELD and (holder := handoff.holder):
        return holder.subject != me or not holder.agent or same_agent(holder.agent, harness.name)
    return bool(handoff.target_agent) and agent_key(handoff.target_agent) not in addresses(harness.name)


def _confirm(handoff: Handoff, brief: str, harness: Harness, force: bool) -> None:
    about = terminal.one_line(
        f"{handoff.code} was saved by {handoff.created_by.subject}, and is {views.standing(handoff)}."
    )
    terminal.tell(f"{brief}\n\n{about} {harness.title} would get the text above as your own prompt.")
    if not terminal.can_ask():
        raise terminal.NotConfirmed("No agent was started. If you agree, run this again with `yes`.")
    if not terminal.agrees(f"Have {harness.title} take it over?" if force else f"Start {harness.title} on it?"):
        raise terminal.NotConfirmed("No agent was started.")


def _request(code: str, force: bool) -> str:
    """Only words that are safe in any shell. The code comes from the gateway, which may be another's."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]*", code):
        raise InvalidInput("The gateway gave this handoff a code that is not one. No agent was started.")
    argument, option = (" and force true", " --force") if force else ("", "")
    return (
        f"{_CONTINUE} {code}. First accept it: call the tool memory_handoff_resume with handoff_id "
        f"{code}{argument}, or if you have no such tool, run: handoff resume {code}{option}"
    )
