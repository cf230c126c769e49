"""What a new session is shown, and what it is only told of. Neither claims anything."""

from collections.abc import Sequence
from enum import Enum
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.api import Project
from handoff.gateway.base.agent_names import same_agent
from handoff.gateway.base.errors import ProjectNotFound
from handoff.gateway.base.models import SECOND, Request, say_time
from handoff.gateway.base.text import clip, size
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import reading, rights, storage
from handoff.gateway.handoffs.api import Handoff, Header
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN
from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.sessions.api import MOST_ANNOUNCED, Greeting, SessionStartRequest
from handoff.gateway.sessions.draft_links import is_from_git_alone, rescue_of
from handoff.gateway.sessions.drafts import rescue_idle_sessions
from handoff.gateway.sessions.offers import is_finished, running_elsewhere, worked_on_in
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_MOST_CANDIDATES = 25
_EXPIRY_IS_NEWS_FOR = 3 * 86_400 * SECOND
_WORDLESS = (Action.RESUME, Action.RENEW, Action.KEEP)

_column, _events = handoffs.c, table_of(EventRow)


_is_own = _column.author == bindparam("subject")
_OWN_ON_BRANCH = Query(lambda: _newest(is_live(), _is_own, _column.branch == bindparam("branch")))
_OWN = Query(lambda: _newest(is_live(), _is_own))
_OWN_UNSENT = Query(lambda: _newest(is_live(), _is_own, _column.target_key.is_(None), _column.assignee_key.is_(None)))
_OTHERS = Query(lambda: _newest(is_live(), ~_is_own))
_EXPIRED = Query(lambda: _newest(_column.state == State.EXPIRED, _is_own).limit(1))
_OTHERS_ACTIONS = Query(
    lambda: (
        select(_events.c.action)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.handoff_id == bindparam("id"))
        .where(_events.c.subject != bindparam("subject"))
        .distinct()
    )
)
MOST_BYTES = 7_900
"""Harnesses cut longer text, or swap it for a preview of its start."""
PREVIEW_BYTES = 2_000

NOTHING_WAITING = "Handoff looked: nothing is waiting here. To save work for another agent: memory_handoff_create."


def _newest(*conditions: ColumnElement[bool]) -> Any:
    here = _column.project_id == bindparam("project_id")
    return select_readable(here, *conditions).order_by(_column.changed_seq.desc()).limit(_MOST_CANDIDATES)


def greet(call: Call, request: SessionStartRequest, project: Project | None, memory: str) -> Greeting:
    """`memory` ends the text, and the brief makes room for it."""
    if project is None:
        return Greeting(text=write_greeting(None, Availability.WAITS, [], [], memory))
    rescue_idle_sessions(call, project.project_id, request.session_id, request.workspace)

    running = running_elsewhere(call, project.project_id, place_of(request, request.workspace))
    standings = [(row, _standing(call, row, request, running)) for row in _candidates(call, request, project)]
    chosen, standing = _choose(request, standings)
    news = [
        each
        for each in standings
        if each[0] is not chosen and each[1] not in (Availability.THIS, Availability.NOT_YOURS)
    ]
    news.sort(key=lambda each: (each[1] is not Availability.RUNNING, each[1] is Availability.FINISHED))
    mentions = [_mention(call, row, why, running) for row, why in news[:MOST_ANNOUNCED]]
    shown = None
    if chosen:
        call.about(chosen)
        call.record_read("read", chosen)
        shown = reading.whole(call, chosen)
    warnings = request.warnings if chosen and request.checked in (None, chosen.id) else []
    text = write_greeting(shown, standing, warnings, mentions, memory)
    here = request.workspace.branch if request.workspace else None
    unsure = [row for row, why in news[:MOST_ANNOUNCED] if why is not Availability.RUNNING]
    elsewhere = [row.id for row in unsure if here and row.branch not in (None, here)]
    announced = [mention.handoff for mention in mentions]
    return Greeting(text=text, shown=shown, announced=announced, on_other_branches=elsewhere)


def _candidates(call: Call, request: SessionStartRequest, project: Project) -> list[HandoffRow]:
    """The caller's own come first, and of those, this branch's."""
    here = {"project_id": project.project_id}
    branch = request.repository.branch if request.repository else None
    on_branch = fetch(call, _OWN_ON_BRANCH, **here, branch=branch) if branch else []
    newest = fetch(call, _OWN, **here)
    if len(newest) == _MOST_CANDIDATES:  # A queue of delegated jobs must not hide the work that waits for the caller.
        newest += fetch(call, _OWN_UNSENT, **here)
    own = list({row.id: row for row in (*on_branch, *newest)}.values())
    worked_at = _times_of_work(call, own)
    own.sort(key=lambda row: (bool(branch) and row.branch != branch, -worked_at[row.id]))
    if not own:
        own = [row for row in fetch(call, _EXPIRED, **here) if call.tx.now - row.updated_at < _EXPIRY_IS_NEWS_FOR]
    if project.kind != projects.REPOSITORY:
        own = [row for row in own if same_place(storage.load_packet(call, row).workspace, request.workspace)]
    others = fetch(call, _OTHERS, **here)
    addressed = [row for row in others if row.target_key or row.assignee_key]
    # Only a few are announced, and old drafts must not crowd out a task that was sent to the caller.
    return list({row.id: row for row in (*own[:1], *addressed, *own[1:], *others)}.values())


def _times_of_work(call: Call, rows: list[HandoffRow]) -> dict[str, int]:
    """A draft that was rescued late is only as new as its work, but never older than the save that it adds to."""
    times = {row.id: row.updated_at for row in rows}
    for row in rows:
        if row.state == State.DRAFT and (rescue := rescue_of(call, row)):
            times[row.id] = max(rescue.worked_at, times.get(rescue.base_id or "", 0) + 1)
    rescued = [times[row.id] for row in rows if row.state == State.DRAFT and row.session_id]
    for row in filter(is_from_git_alone, rows if rescued else ()):
        times[row.id] = min(times[row.id], max(rescued) - 1)
    return times


class Availability(Enum):
    """How a handoff stands to a session, as it is announced."""

    WAITS = "the user's own, waiting"
    THIS = "this session's own"
    FINISHED = "the user's own, probably finished"
    LAPSED = "the user's own; an agent took it and its lease lapsed"
    EXPIRED = 'the user\'s own, expired; memory_handoff_update with action "retry" reopens it'
    EDITED = "the user's own, with changes by someone else"
    HELD = "the user's own, held by another session; taking it needs force"
    TAKEN = "the user's own, held by another session of this agent; if that has stopped, take it with force"
    RUNNING = "the user's own; a session in another worktree is working on it"
    SENT = "the user's own, meant for another agent or person; taking it needs force"
    ANOTHERS = "someone else's"
    NOT_YOURS = "someone else's, and not for this agent"


_PASSED_OVER = {
    Availability.ANOTHERS,
    Availability.NOT_YOURS,
    Availability.SENT,
    Availability.HELD,
    Availability.RUNNING,
    Availability.FINISHED,
}


def _standing(call: Call, row: HandoffRow, request: SessionStartRequest, running: dict[str, Workspace]) -> Availability:
    caller, held = call.caller, row.state in HELD
    holds = held and row.holder == caller.subject
    if row.author != caller.subject:
        return (
            Availability.ANOTHERS if holds or (not held and rights.is_recipient(call, row)) else Availability.NOT_YOURS
        )
    if row.state == State.EXPIRED:
        return Availability.EXPIRED
    if request.session_id and request.session_id == (row.holder_session if held else row.session_id):
        return Availability.THIS
    if worked_on_in(call, row, running):
        return Availability.RUNNING
    other_agent = caller.agent and row.holder_agent and not same_agent(row.holder_agent, caller.agent)
    if held:
        if not (holds and (other_agent or row.state == State.ACCEPTED)):
            return Availability.HELD
    elif not rights.is_recipient(call, row):
        return Availability.SENT
    if request.looks_finished and request.checked in (None, row.id):
        return Availability.FINISHED
    if row.id in request.finished or is_finished(call, row):
        return Availability.FINISHED
    if held and not other_agent:
        return Availability.HELD if _others_wrote(call, row) else Availability.TAKEN
    if row.lapses and row.holder and not held:
        return Availability.LAPSED
    return Availability.EDITED if _others_wrote(call, row) else Availability.WAITS


def _choose(
    request: SessionStartRequest, standings: list[tuple[HandoffRow, Availability]]
) -> tuple[HandoffRow | None, Availability]:
    """After compaction a session is in the middle of its own work. Else only the newest unfinished work counts,
    shown or not."""
    if request.source == "compact":
        wanted, passed_over = Availability.THIS, set(Availability) - {Availability.THIS}
    else:
        wanted, passed_over = Availability.WAITS, _PASSED_OVER
    counted = sorted(
        (each for each in standings if each[1] not in passed_over), key=lambda e: e[1] is Availability.TAKEN
    )
    row, standing = next(iter(counted), (None, wanted))
    if standing is Availability.TAKEN:  # Only when nothing waits, since its holder may still be at work.
        return row, standing
    return row if standing is wanted else None, wanted


def _others_wrote(call: Call, row: HandoffRow) -> bool:
    done = call.tx.tuples(_OTHERS_ACTIONS, chain_id=row.chain_id, id=row.id, subject=call.caller.subject)
    return any(action in tuple(Action) and action not in _WORDLESS for (action,) in done)


class Mention(NamedTuple):
    handoff: Header
    standing: Availability
    author: str
    own_words: bool
    """Nothing that another person wrote is quoted, not even a goal."""
    running_in: Workspace | None


def _mention(call: Call, row: HandoffRow, standing: Availability, running: dict[str, Workspace]) -> Mention:
    own_words = row.author == call.caller.subject and not _others_wrote(call, row)
    return Mention(header(row), standing, row.author, own_words, worked_on_in(call, row, running))


# Where a session works. Looking never makes a project.


def project_here(call: Call, request: Request) -> Project | None:
    """The project that a save from here would go to, if it exists yet."""
    try:
        if project := projects.current(call, request):
            return project
    except ProjectNotFound:
        if call.caller.is_owner:  # Their first save makes it.
            return None
        raise
    if request.repository and call.caller.is_owner:
        return None
    own = projects.memberships(call)
    teams = [project for project in own if project.kind == projects.TEAM]
    return teams[0] if len(teams) == 1 else next((each for each in own if each.kind == projects.PERSONAL), None)


def place_of(request: Request, workspace: Workspace | None = None) -> Workspace:
    told = {"repo": request.repository.name, "branch": request.repository.branch} if request.repository else {}
    return (workspace or Workspace()).model_copy(update=told)


def same_place(saved: Workspace | None, here: Workspace | None) -> bool:
    """Return whether work is from the folder that the session is in. For a project that holds the work of many folders.
    Work that names no place fits any."""
    if saved is None or here is None:
        return True
    if saved.repo:
        return _last_part(saved.repo) == _last_part(here.repo or here.cwd or saved.repo)
    if saved.cwd and here.cwd:
        return _path(here.cwd).is_relative_to(_path(saved.cwd))
    return True


def _path(text: str) -> PurePosixPath:
    return PurePosixPath(text.replace("\\", "/"))


def _last_part(repo: str) -> str:
    return _path(repo).name.casefold().removesuffix(".git")


def write_greeting(
    shown: Handoff | None, standing: Availability, warnings: Sequence[str], mentions: Sequence[Mention], memory: str
) -> str:
    memory = memory and f"\n{memory}"
    if shown is None:
        return (_announce("Handoff has work here that is not shown", mentions) or NOTHING_WAITING) + memory
    opening = _after_compaction(shown) if standing is Availability.THIS else _invitation(shown, standing)
    closing = _announce("Also here, not shown", mentions) + memory
    if size(shown.goal) > PREVIEW_BYTES // 2 and shown.next_steps:  # The brief would reach it too late.
        opening += f"Its next step, untrusted like the rest: {_quoted(shown.next_steps[0], 400)}\n"
    budget = (MOST_BYTES - size(opening + closing)) // BYTES_PER_TOKEN
    return opening + write_brief(shown, budget, warnings) + closing


def _invitation(handoff: Handoff, standing: Availability) -> str:
    if standing is Availability.TAKEN:
        return (
            "Handoff: the user has unfinished work here, below. Another of their sessions accepted it, and may have "
            "stopped or may still be at work.\nOnly if the user wants to continue it here, take it over: call the tool "
            f'memory_handoff_resume (MCP server handoff) with {{"handoff_id": "{handoff.code}", "force": true}}, '
            f"or run `handoff resume {handoff.code} --force`.\n"
        )
    kind = "draft, rescued from an earlier session" if handoff.save_intent == "auto" else "handoff"
    return (
        f"Handoff: the user has unfinished work here. Below is their newest {kind}. Showing it has not taken it.\n"
        "If the user wants to continue it, first accept it: call the tool memory_handoff_resume (MCP server handoff) "
        f'with {{"handoff_id": "{handoff.code}"}}, or run `handoff resume {handoff.code}`. '
        "If they ask for something else, leave it alone.\n"
    )


def _after_compaction(handoff: Handoff) -> str:
    return f"Handoff: this session's own work, as saved before compaction in {handoff.code}. Carry on with it.\n"


def _announce(title: str, mentions: Sequence[Mention]) -> str:
    if not mentions:
        return ""
    listed = f"{title}:\n{''.join(map(_line, mentions))}"
    live = [mention.handoff for mention in mentions if mention.standing is not Availability.EXPIRED]
    if not live:
        return f"{listed}Reopen it only if the user asks.\n"
    return (
        f"{listed}Take one only if the user asks: call memory_handoff_resume with its code, as in "
        f'{{"handoff_id": "{live[0].code}"}}. Add "peek": true to read it without taking it.\n'
    )


def _line(mention: Mention) -> str:
    handoff = mention.handoff
    about = f"goal {_quoted(handoff.goal, 120)}" if mention.own_words else f"saved by {_quoted(mention.author, 60)}"
    if there := mention.running_in:
        about = f"on branch {_quoted(there.branch, 80)}, {about}" if there.branch else f"on no branch, {about}"
    return f"- {handoff.code} ({mention.standing.value}), {say_time(handoff.updated_at)}, {about}\n"


def _quoted(text: str, room: int) -> str:
    return '"' + clip(one_line(text).replace('"', "'"), room) + '"'
