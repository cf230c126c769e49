"""Setting an agent's policy, and bringing the work that has queued for it in line."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.auth import people, projects
from handoff.gateway.auth.agents import policy
from handoff.gateway.auth.agents.api import AgentRequest, Policy
from handoff.gateway.auth.agents.policy import EVERYONE
from handoff.gateway.auth.tables import AgentRow, DeliveryRow
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import records, storage, transitions
from handoff.gateway.handoffs.lifecycle import APPROVAL_GRANT, Action, State
from handoff.gateway.handoffs.messages import Envelope, Part
from handoff.gateway.handoffs.policy import TASK
from handoff.gateway.handoffs.records import handoffs, is_live
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

_LISTS = ("callers", "workers", "approvers")
_deliveries = table_of(DeliveryRow).c
_ON_ITS_WAY = Query(lambda: select(_deliveries.turn).where(_deliveries.handoff_id == bindparam("id")))
_LIVE = Query(
    lambda: select(handoffs).where(
        handoffs.c.target_key == bindparam("key"),
        handoffs.c.project_id == bindparam("project_id"),
        is_live(),
        handoffs.c.approved,
    )
)


def require_admin_if_governed(call: Call, agent: AgentRow) -> None:
    if agent.policy and not projects.may(call, Scope.ADMIN, agent.project_id):
        raise Forbidden(
            f"{agent.name} has a policy, so only an admin of project {agent.project_id} changes or removes it.",
            scope=Scope.ADMIN,
            **policy.details(agent, "policy"),
        )


def shown(call: Call, agent: AgentRow) -> dict[str, Any]:
    """Return the fields of the agent's policy that the caller may see."""
    hidden = set() if projects.may(call, Scope.ADMIN, agent.project_id) else set(_LISTS)
    return policy.parse(agent.policy).model_dump(exclude=hidden)


def change(write: Write, agent: AgentRow, request: AgentRequest) -> list[str]:
    """Return the harm that the change does to queued work, to be confirmed."""
    settings = request.model_dump(include={"secrets", "public"}, exclude_none=True)
    given = request.model_dump(include=set(Policy.model_fields), exclude_none=True)
    if not (settings or given):
        return []
    projects.require(write, Scope.ADMIN, agent.project_id)
    if request.secrets == "pass" and not agent.card_url:
        raise InvalidInput(
            "secrets: a local agent's secrets stay masked. Leave this out, or give card_url to add a remote agent.",
            field="secrets",
        )
    before = policy.parse(agent.policy)
    rules = before.model_copy(update={name: as_stored(write, name, value) for name, value in given.items()})
    stored = rules.model_dump_json(exclude_none=True)
    write.tx.update(AgentRow, agent, **settings, policy=None if stored == "{}" else stored)
    records.forget_viewer(write)
    if not agent.card_url and rules.workers is None:
        _refuse_without_workers(rules)
    if strangers := [name for field in _LISTS for name in given.get(field, ()) if _is_stranger(write, agent, name)]:
        write.add_notice(
            f"Not in project {agent.project_id}, and so without effect for now: {', '.join(strangers[:10])}."
        )
    if rules.callers is not None and not (agent.card_url or rules.workers is not None):
        write.add_notice(
            "It has no `workers`, so any writer can take its work. Only a token bound to it saves progress."
        )
    if rules.approvers and not rules.approval:
        write.add_notice("`approvers` has no effect without `approval`.")
    if any(getattr(rules, name) != getattr(before, name) for name in ("callers", "workers", "tasks", "approval")):
        return _apply_to_queue(write, agent, before, rules)
    return []


def as_stored(call: Call, name: str, value: Any) -> Any:
    """Return the value as it is stored, which is None if it asks for nothing."""
    if name not in _LISTS:
        return None if value in (0, "project") else value
    providers = [provider.name for provider in call.settings.providers]
    listed = sorted({f"group:{each}" if ":" in each and each.split(":")[0] in providers else each for each in value})
    return (listed or None) if name == "approvers" else None if EVERYONE in listed else listed


def _refuse_without_workers(rules: Policy) -> None:
    needs = {"tasks": rules.tasks, "approval": rules.approval}
    if field := next((name for name, is_set in needs.items() if is_set), None):
        raise InvalidInput(
            f"{field}: any writer can act as a local agent that has no `workers`, so this would protect nothing. "
            "Name its workers, or give card_url to add a remote agent.",
            field=field,
        )


def _is_stranger(call: Call, agent: AgentRow, principal: str) -> bool:
    kind, _, rest = principal.partition(":")
    providers = [provider.name for provider in call.settings.providers]
    if kind == "agent":
        return " for " in rest and _is_stranger(call, agent, rest.partition(" for ")[2])
    if principal == EVERYONE or kind == "group" or (rest and kind in providers):
        return kind == "group" and bool(providers) and rest.partition(":")[0] not in providers
    person = people.with_email(call, principal.lower()) if "@" in principal else None
    return not projects.find_member(call, agent.project_id, person.subject if person else principal)


def _apply_to_queue(write: Write, agent: AgentRow, before: Policy, rules: Policy) -> list[str]:
    """Or anyone could send to a name before it has a policy. What the agent has begun goes on."""
    declined = held = freed = 0
    for key in addresses(agent.key):
        for row in write.tx.rows(HandoffRow, _LIVE, key=key, project_id=agent.project_id):
            if rules.tasks and not row.restricted_to:
                transitions.hide_chain(write, row, records.audience(write, agent.project_id, agent.key))
            if row.restricted_to and not agent.card_url and rules.workers is None:
                raise Conflict(
                    f"{row.code} is private, so only named workers can take it. Keep `workers` until it ends."
                )
            sender = policy.Party(row.called_by or row.author, row.called_by_agent, groups_lapse=False)
            if row.state != State.OPEN or write.tx.value(_ON_ITS_WAY, id=row.id):
                continue
            if not policy.may_call(write, agent, sender):
                _decline(write, agent, row)
                declined += 1
            elif rules.approval and not before.approval and not row.approval:
                transitions.ask_for_approval(write.acting_as(write.caller), row, rule="approval")
                held += 1
            elif not rules.approval and row.approval == TASK:
                write.tx.update(HandoffRow, row, approval=None)
                transitions.note(write, row, APPROVAL_GRANT, {"rule": "approval", "granted": TASK})
                freed += 1
    if rules.tasks and not before.tasks:
        write.add_notice("Its live tasks are now hidden from other members. Those that have ended stay as they were.")
    if declined:
        write.add_notice(f"Declined {declined} queued task(s) whose senders may not call it.")
    if held:
        write.add_notice(f"{held} queued task(s) now wait for approval.")
    if freed:
        write.add_notice(f"{freed} task(s) that waited for approval now go ahead.")
    harm = {
        f"{declined} queued task(s) will be declined, since their senders may no longer call it.": declined,
        f"{freed} task(s) that wait for approval will go ahead without it.": freed,
    }
    return [sentence for sentence, count in harm.items() if count]


def _decline(write: Write, agent: AgentRow, row: HandoffRow) -> None:
    words = f"Its sender may not call {agent.name}, by the `callers` rule. {policy.who_can_change(agent, 'callers')}"
    seq = transitions.move(write, row, Action.DECLINE, {"rule": "callers"}, **transitions.NO_HOLDER)
    storage.add_message(write, row, seq, Envelope(parts=[Part(text=words)]), kind="reason", side="holder")
