"""Any name may be a recipient, so a mistyped one is not refused. Its sender is told that nobody answers to it."""

from collections.abc import Iterable
from difflib import get_close_matches

from sqlalchemy import bindparam, select

from handoff.gateway.auth import people, projects
from handoff.gateway.auth.agents import presence
from handoff.gateway.base.agent_names import addresses, keys_matching
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import policy
from handoff.gateway.handoffs.ids import person_keys
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, MemberRow, table_of

_MOST_SUGGESTED = 3
_SHORTEST_PART = 3

_members, _agents = table_of(MemberRow).c, presence.agents.c
_MEMBERS = Query(lambda: select(_members.subject).where(_members.project_id == bindparam("id")))
_AGENTS = Query(lambda: select(_agents.key, _agents.policy).where(_agents.project_id == bindparam("id")))


def note_unknown(call: Call, row: HandoffRow) -> None:
    """Add a notice, with the nearest names, if nobody in the project answers to an open handoff's recipient."""
    if row.state != State.OPEN:
        return
    if row.target_key and not _is_known_agent(call, row.project_id, row.target_key):
        known = shown_agents(call, row.project_id)
        call.add_notice(
            f'target_agent: {row.project_id} has no agent "{row.target_agent}" yet, so this waits until one '
            f"resumes under that name.{suggestion(row.target_key, known)}"
        )
    if row.assignee_key and not projects.find_member(call, row.project_id, row.assignee_key):
        known = _keys_of(subject for (subject,) in call.tx.tuples(_MEMBERS, id=row.project_id))
        if row.assignee_key not in known and row.assignee_key not in _let_in_by_groups(call, row.project_id):
            call.add_notice(
                f'assignee: "{row.assignee}" is not a member of {row.project_id}, so this waits until they join '
                f"or it is given to another.{suggestion(row.assignee_key, known)}"
            )


def shown_agents(call: Call, project_id: str) -> list[str]:
    listed = call.tx.tuples(_AGENTS, id=project_id)
    return [key for key, rules in listed if not rules or _is_shown(call, project_id, key)]


def _is_known_agent(call: Call, project_id: str, key: str) -> bool:
    has_aliases = len(keys_matching(key)) > 1  # As the well-known products have.
    return has_aliases or key in addresses(call.caller.agent) or presence.find(call, project_id, key) is not None


def _is_shown(call: Call, project_id: str, key: str) -> bool:
    agent = presence.find(call, project_id, key)
    return agent is not None and policy.is_shown(call, agent)


def _let_in_by_groups(call: Call, project_id: str) -> list[str]:
    """Their membership lapses while they are away, and is back at their next sign-in."""
    groups = [row.key for row in people.admissions_to(call, project_id) if row.kind == people.GROUP]
    return _keys_of(person.subject for person in people.in_groups(call, groups, or_lapsed=True))


def _keys_of(subjects: Iterable[str]) -> list[str]:
    return [key for subject in subjects for key in person_keys(subject) if key]


def suggestion(given: str, known: list[str]) -> str:
    alike = get_close_matches(given, known, n=_MOST_SUGGESTED, cutoff=0.75)
    longer = sorted(name for name in known if len(given) >= _SHORTEST_PART and given in name)  # review: code-reviewer
    near = list(dict.fromkeys([*alike, *longer]))[:_MOST_SUGGESTED]
    names = " or ".join(f'"{name}"' for name in near)
    return f" Did you mean {names}?" if near else ""
