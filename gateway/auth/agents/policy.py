"""Whom an agent's policy names. A name that a caller merely claims counts for nothing here."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.auth.agents import presence
from handoff.gateway.auth.agents.api import Policy
from handoff.gateway.auth.tables import AgentRow, PersonRow
from handoff.gateway.base.agent_names import addresses, keys_matching, same_agent
from handoff.gateway.base.errors import Forbidden
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import table_of

EVERYONE = "*"
GROUPS_LAST = 3600 * SECOND
GROUPS_LAST_AT_MOST = 6000 * SECOND
"""With a token that lasts longer. Entra ID's last up to 90 minutes, and are dated five minutes back."""

_people = table_of(PersonRow)
PERSON = Query(lambda: select(_people).where(_people.c.subject == bindparam("subject")), cached=True)


class Party(NamedTuple):
    subject: str
    bound_agent: str | None
    groups_lapse: bool = True


@lru_cache(maxsize=1024)
def parse(stored: str | None) -> Policy:
    return Policy.model_validate_json(stored or "{}")


def addressed(call: Call, project_id: str, name: str | None) -> AgentRow | None:
    """Return the listed agent that work for this name reaches. If it could reach several, one with a policy."""
    found = reached(call, project_id, name)
    named = (row for row in found if same_agent(row.key, name))
    return next((row for row in found if row.policy), None) or next(named, None)


def reached(call: Call, project_id: str, name: str | None) -> list[AgentRow]:
    """Return the listed agents that answer to a name. For "claude" there may be several."""
    keys = [name, *(key for key in keys_matching(name) if key not in addresses(name))] if name else []
    return list({row.key: row for key in keys if (row := presence.find(call, project_id, key))}.values())


def names(call: Call, principals: list[str], party: Party | None = None) -> bool:
    """Return whether the list names the party, who is the caller unless another is given."""
    subject, agent, groups_lapse = party or (call.caller.subject, call.caller.bound_agent, True)
    wanted = set()
    for principal in principals:
        kind, _, rest = principal.partition(":")
        if kind == "agent":
            name, _, whose = rest.partition(" for ")
            if agent and same_agent(name.strip(), agent) and (not whose or names(call, [whose], Party(subject, None))):
                return True
        elif kind != "group" and principal in (EVERYONE, subject):
            return True
        elif kind == "group" or "@" in principal:
            wanted.add(principal if kind == "group" else principal.lower())
    if not (wanted and (person := call.tx.row(PersonRow, PERSON, subject=subject))):
        return False
    groups = confirmed_groups(person, call.tx.now if groups_lapse else 0)
    return not wanted.isdisjoint([person.email, *(f"group:{group}" for group in groups)])


def confirmed_groups(person: PersonRow, now: int) -> set[str]:
    return set(json.loads(person.groups)) if groups_lapse_at(person) > now else set()


def groups_lapse_at(person: PersonRow) -> int:
    return max(person.confirmed_at + GROUPS_LAST, person.groups_until or 0)


def may_call(call: Call, agent: AgentRow, party: Party | None = None) -> bool:
    callers = parse(agent.policy).callers
    return callers is None or names(call, callers, party)


def may_work(call: Call, agent: AgentRow) -> bool:
    return parse(agent.policy).workers is None or is_the_agent(call, agent)


def is_the_agent(call: Call, agent: AgentRow) -> bool:
    """Whether the caller is known to be this agent, and is not merely allowed to say so."""
    return agent.subject == call.caller.subject or names(call, parse(agent.policy).workers or [])


def details(agent: AgentRow, rule: str) -> dict[str, Any]:
    return {"rule": rule, "target_agent": agent.name, "project_id": agent.project_id}


def who_can_change(agent: AgentRow, rule: str) -> str:
    return f"An admin of project {agent.project_id} can change it, with `handoff agent add --{rule.replace('_', '-')}`."


def not_listed(call: Call, agent: AgentRow, rule: str, what: str) -> Forbidden:
    caller = call.caller
    claims = caller.agent and not caller.bound_agent
    hint = " An agent's name counts only if the owner or the identity provider put it in the token." if claims else ""
    return Forbidden(
        f"{caller.subject} may not {what}, by the agent's `{rule}` rule.{hint} {who_can_change(agent, rule)}",
        **details(agent, rule),
    )
