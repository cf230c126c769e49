"""Adding, finding and removing agents, and what a caller may see of one on its Agent Card.

An agent is only ever looked up in the caller's own projects.
"""

from collections import Counter
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urlsplit

from sqlalchemy import bindparam, delete, func, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import credentials, instances, presence, remotes
from handoff.gateway.auth.agents.api import (
    AGENT_ADD,
    AGENT_CARD,
    AGENT_GET,
    AGENT_LIST,
    AGENT_REMOVE,
    AboutAgent,
    Agent,
    AgentChange,
    AgentDetails,
    AgentEntry,
    AgentPage,
    AgentRemoved,
    AgentRequest,
    AgentSearch,
    CardRequest,
    Connection,
    InstanceHealth,
    Profile,
    Workload,
)
from handoff.gateway.auth.agents.policy import may_call
from handoff.gateway.auth.agents.presence import agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import addresses, same_agent
from handoff.gateway.base.caller import Role, Scope
from handoff.gateway.base.destinations import check_url
from handoff.gateway.base.errors import Ambiguous, InvalidInput, NotFound, ProjectNotFound
from handoff.gateway.base.json_input import dump_json, parse_json
from handoff.gateway.base.models import SECOND, to_time
from handoff.gateway.base.paging import page_size, read_cursor, write_cursor
from handoff.gateway.base.terms import folded, index_terms, query_terms
from handoff.gateway.delivery import agent_changes, attempts, policies
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.ids import new_remote_subject
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.policy import is_shown
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.store.sql import Query

_CALLERS_AGENTS = Query(
    lambda: select(agents).where(agents.c.project_id.in_(projects.CALLERS_PROJECTS), agents.c.key != "")
)
_REMOVE = Query(
    lambda: delete(agents).where(agents.c.project_id == bindparam("project_id"), agents.c.key == bindparam("key"))
)
_is_here = handoffs.c.project_id == bindparam("project_id")
_OPEN = Query(
    lambda: select(func.count()).where(
        readable(), _is_here, handoffs.c.target_key == bindparam("key"), handoffs.c.state == State.OPEN
    )
)
_HELD = Query(
    lambda: (
        select(handoffs.c.project_id, handoffs.c.holder_key, handoffs.c.state, func.count())
        .where(readable(), or_(*(handoffs.c.state == state for state in HELD)), handoffs.c.holder_key.is_not(None))
        .group_by(handoffs.c.project_id, handoffs.c.holder_key, handoffs.c.state)
    )
)
_ONLY_REMOTE = (*AgentRequest.credentials, *Connection.model_fields)
_LOOK_AGAIN = SECOND // 10
"""Reading a card logs no event, so the feed does not tell of it."""


@handles(AGENT_ADD)
def add(write: Write, request: AgentRequest) -> AgentEntry:
    project_id = projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.HANDOFF_WRITE, project_id)
    listed = presence.find(write, project_id, request.name)
    row = listed or presence.enrol(write, project_id, request.name)
    policies.require_admin_if_governed(write, row)
    agent_changes.require_revision(write, listed, request)
    earlier = listed and _describe(write, listed)
    if request.card_url or row.card_url:
        projects.require(write, Scope.ADMIN, project_id)  # It is sent the project's work.
        _connect(write, row, request)
    elif given := [name for name in _ONLY_REMOTE if getattr(request, name) not in (None, "", "none", [])]:
        raise InvalidInput(f"card_url: `{given[0]}` is for a remote agent, so give its card's URL.", field="card_url")
    harm_to_queue = policies.change(write, row, request)
    before = profile(row)
    if request.description is not None:
        write.tx.update(AgentRow, row, description=request.description or None)
    if "skills" in request.model_fields_set:
        write.tx.update(AgentRow, row, skills=dump_json([skill.model_dump() for skill in request.skills]))
    if row.public and profile(row) != before:
        projects.require(write, Scope.ADMIN, project_id)  # Anyone can read these words.
    entry = AgentEntry(**vars(_describe(write, row)))
    if earlier:  # A refusal undoes all of the above.
        lifted = agent_changes.lifted(earlier, entry, request)
        write.announce(request, lifted, evident=[*agent_changes.replaced(earlier, entry, request), *harm_to_queue])
    detail: dict[str, Any] = {"name": row.name, "member": row.subject, "secrets": entry.secrets, "public": entry.public}
    detail["policy"] = parse_json(row.policy) if row.policy else None
    detail |= {"auth": entry.auth, "instances": [each.id for each in instances.of(row)]} if row.card_url else {}
    write.record("agent_add", None, detail, project_id=project_id)
    return entry


@handles(AGENT_GET)
def get(call: Call, request: AboutAgent) -> AgentEntry:
    return AgentEntry(**vars(_describe(call, _named(call, request))))


@handles(AGENT_LIST)
def search(call: Call, request: AgentSearch) -> AgentPage:
    limit = page_size(request.limit, 50, call.settings)
    (start,) = read_cursor(request.cursor, "g", 0)
    rows = [row for row in call.tx.rows(AgentRow, _CALLERS_AGENTS, **call.caller.parameters) if is_shown(call, row)]
    here = projects.current(call, request)
    here_id = here.project_id if here else None
    if request.project_id:
        rows = [row for row in rows if row.project_id == here_id]
    if request.callable:
        rows = [row for row in rows if may_call(call, row) and projects.may(call, Scope.HANDOFF_WRITE, row.project_id)]
    rows.sort(key=lambda row: (row.project_id != here_id, row.project_id, row.key))
    if query := (request.query or "").strip():
        terms = set(query_terms(query))
        scored = [(_relevance(row, query, terms), row) for row in rows]
        rows = [row for score, row in sorted(scored, key=lambda pair: -pair[0]) if score]
    end = start + limit
    return AgentPage(
        items=[_describe(call, row) for row in rows[start:end]],
        next_cursor=write_cursor("g", end) if len(rows) > end else None,
    )


@handles(AGENT_REMOVE)
def remove(write: Write, request: AgentChange) -> AgentRemoved:
    row = _named(write, request)
    policies.require_admin_if_governed(write, row)
    projects.require(write, Scope.ADMIN if row.card_url or row.public else Scope.HANDOFF_WRITE, row.project_id)
    agent_changes.require_revision(write, row, request)
    write.announce(request, evident=agent_changes.removal(_describe(write, row)))
    if row.subject:
        if reopened := attempts.abandon(write, row):
            write.add_notice(f"{reopened} handoff(s) that it held are open again. It was not told to stop.")
        projects.dismiss(write, row.project_id, row.subject)
    else:
        write.add_notice("Its tokens still work, and it is listed again when it next claims work.")
    write.tx.run(_REMOVE, project_id=row.project_id, key=row.key)
    write.record("agent_remove", None, {"name": row.name, "member": row.subject}, project_id=row.project_id)
    return AgentRemoved(name=row.name, project_id=row.project_id)


def profile(row: AgentRow) -> Profile:
    """Return an agent's description and skills. What was said of it here comes before what its card says."""
    card = Profile.model_validate_json(row.card or "{}")
    own: Any = parse_json(row.skills or "[]")
    return Profile(description=row.description or card.description, skills=own or card.skills)


def _connect(write: Write, row: AgentRow, request: AgentRequest) -> None:
    """The card is read later, since the agent may be down now."""
    before, changes = instances.of(row), dict[str, Any](card_due_at=write.tx.now, listening_until=None)
    if request.card_url:
        check_url(request.card_url, write.settings, "card_url")
    for url in request.instances or ():
        check_url(url, write.settings, "instances")
    listed = instances.rearranged(before, request.card_url, request.instances)
    if listed[0].card_url != row.card_url:
        changes |= {"card": None, "full_card": None}
    has_moved = urlsplit(listed[0].card_url)[:2] not in [urlsplit(each.card_url)[:2] for each in before]
    if has_moved and (row.credentials or row.oauth) and not (request.credential or request.client_secret):
        write.tx.update(AgentRow, row, credentials=None, oauth=None)
        write.add_notice("Its credential was for another host, and has been erased. Give one if it needs one.")
    must_check_again = credentials.change(write, row, request)
    if request.confirmed_urls not in (None, remotes.confirmed_urls(row)):
        changes["confirmed_urls"], must_check_again = dump_json(request.confirmed_urls), True
    for instance in listed:
        instance.error, instance.endpoint = None, None if must_check_again else instance.endpoint
    if row.subject is None:
        changes |= {"subject": new_remote_subject(), "secrets": "pass"}
        projects.grant(write, row.project_id, changes["subject"], Role.WRITER)
    instances.save(write, row, listed, **changes)


def _named(call: Call, request: AboutAgent) -> AgentRow:
    here = projects.current(call, request)
    if here and (row := _find(call, here.project_id, request.name)):
        return row
    elsewhere = [] if request.project_id else projects.memberships(call)
    found = [row for project in elsewhere if (row := _find(call, project.project_id, request.name))]
    if not found:
        raise NotFound("No agent of that name is listed there. `handoff agent list` shows those that are.")
    if len(found) > 1:
        ids = [row.project_id for row in found]
        raise Ambiguous(f"Several projects have that agent. Name one as project_id: {', '.join(ids)}.", projects=ids)
    return found[0]


def _find(call: Call, project_id: str, name: str) -> AgentRow | None:
    row = presence.find(call, project_id, name)
    return row if row and is_shown(call, row) else None


def _relevance(row: AgentRow, query: str, terms: set[str]) -> int:
    said = profile(row)
    skills = [word for skill in said.skills for word in (skill.name, *skill.tags)]
    prose = [said.description or "", *(skill.description or "" for skill in said.skills)]
    named = 100 * (row.key in addresses(query)) + 10 * (folded(query) in folded(row.name))
    weighted = ((3, [row.name]), (2, skills), (1, prose))
    return named + sum(weight * len(terms & index_terms(" ".join(texts))) for weight, texts in weighted)


def _held(call: Call) -> list[tuple[Any, ...]]:
    return call.tx.tuples(_HELD, **viewer(call))


def _workload(call: Call, row: AgentRow) -> Workload:
    """Held work is its holder's, whomever it is addressed to."""
    here = {"project_id": row.project_id, **viewer(call)}
    counts = Counter(open=sum(call.tx.value(_OPEN, key=key, **here) for key in addresses(row.key)))
    for project_id, holder, state, count in call.cached(_held):
        if project_id == row.project_id and same_agent(holder, row.key):
            counts[state] += count
    return Workload(**counts)


def _describe(call: Call, row: AgentRow) -> Agent:
    own: dict[Literal["description", "skills"], Any] = {
        "description": row.description,
        "skills": parse_json(row.skills or "[]"),
    }
    return Agent(
        name=row.name,
        project_id=row.project_id,
        kind="remote" if row.card_url else "local",
        **vars(profile(row)),
        from_card=[name for name, value in own.items() if row.card_url and not value],
        revision=agent_changes.revision(call, row),
        **policies.shown(call, row),
        card_url=row.card_url,
        **_connection(call, row),
        secrets="pass" if row.secrets == "pass" else "mask",
        public=bool(row.public),
        available=presence.is_available(row, call.tx.now),
        last_contact_at=to_time(row.contact_at) if row.contact_at else None,
        last_error=row.error,
        handoffs=_workload(call, row),
        created_at=to_time(row.created_at),
    )


def _connection(call: Call, row: AgentRow) -> dict[str, Any]:
    if not (listed := instances.of(row)):
        return {}
    is_admin = projects.may(call, Scope.ADMIN, row.project_id)
    health = [
        InstanceHealth(
            id=each.id,
            card_url=each.card_url if is_admin else None,
            available=not each.error,
            last_contact_at=to_time(each.contact_at) if each.contact_at else None,
            last_error=each.error,
        )
        for each in (listed if listed[1:] else ())
    ]
    shown: dict[str, Any] = {"has_credential": bool(row.credentials or row.oauth), "health": health}
    if is_admin:
        shown |= {"instances": [each.card_url for each in listed[1:]], "confirmed_urls": remotes.confirmed_urls(row)}
        shown |= credentials.shown(call, row)
    return shown | {"caller_audience": remotes.caller_audience(row)}


# What a caller may see of an agent on its Agent Card. The A2A door builds and signs the card itself.


@handles(AGENT_CARD)
def show_card(call: Call, request: CardRequest) -> AgentDetails:
    """Describe an agent to a member of its project, or to anyone if it is public. Nobody is refused."""
    own = _in_own_project(call, request)
    row = own or presence.find(call, request.project_id, request.name)
    if not (row and row.key and (own or row.public)):
        return AgentDetails()
    if card := (remotes.full_card if own else remotes.public_card)(call, row):
        del card["supportedInterfaces"]
        return AgentDetails(name=row.name, card=card)
    if row.card_url and not (row.card or row.error):
        call.wait_for("agent cards", until=call.tx.now + _LOOK_AGAIN)
    if row.card_url and not own:  # The directory's words may come from its extended card.
        return AgentDetails()
    return AgentDetails(name=row.name, **vars(profile(row)))


def _in_own_project(call: Call, request: CardRequest) -> AgentRow | None:
    with suppress(ProjectNotFound, Ambiguous):
        return _find(call, projects.named(call, request.project_id).project_id, request.name)
    return None
