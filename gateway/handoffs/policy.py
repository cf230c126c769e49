"""The one check of an agent's policy: on sending it work, on adding to that work, and on taking it."""

from typing import Any

from handoff.gateway.auth import projects, tokens
from handoff.gateway.auth.agents import policy, presence
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import addresses, same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import proofs, records, usage
from handoff.gateway.handoffs.lifecycle import HELD
from handoff.gateway.store.tables import HandoffRow

TASK, CHANGE, GRANTED = "task", "change", "granted"
"""What a row's `approval` says. It is `GRANTED` only while the change that was let through is carried out."""


class ApprovalNeeded(Forbidden):
    """Raised before anything is changed. An operation that can wait catches it, and has its request held."""

    def __init__(self, agent: AgentRow, row: HandoffRow) -> None:
        words = f"A change to {row.code} needs approval, by the `approval` rule of {agent.name}."
        super().__init__(f"{words} Send it by itself, with `update`.", **policy.details(agent, "approval"))
        self.row = row


def agent_of(call: Call, row: HandoffRow) -> AgentRow | None:
    return policy.addressed(call, row.project_id, row.target_key)


def is_shown(call: Call, agent: AgentRow) -> bool:
    """Whether the caller, who is in its project, may see the agent in the directory."""
    return (
        policy.may_call(call, agent)
        or policy.is_the_agent(call, agent)
        or projects.may(call, Scope.ADMIN, agent.project_id)
        or policy.names(call, policy.parse(agent.policy).approvers or [])
    )


def send(
    write: Write, row: HandoffRow, target_key: str | None, earlier: HandoffRow | None, *, opens: bool = False
) -> dict[str, Any]:
    """Refuse to address the row to this agent, or count the call and return the columns that follow from it.

    `earlier` is what the row replaces or retries, or else the row itself.
    """
    agent, caller = policy.addressed(write, row.project_id, target_key), write.caller
    rules = policy.parse(agent and agent.policy)
    columns: dict[str, Any] = {
        "restricted_to": row.restricted_to or (earlier and earlier.restricted_to),
        "approval": None,
    }
    if not (target_key and (row.approved or opens)):  # A draft is checked when it opens.
        return columns
    if agent and earlier and earlier.id == row.predecessor_id and _is_own_work(write, agent, earlier):
        return columns | {name: getattr(earlier, name) for name in ("called_by", "called_by_agent", "called_at")}
    if agent and agent.policy and not same_agent(agent.key, target_key):
        _refuse_shared_name(write, agent, target_key)
    if agent and not policy.may_call(write, agent):
        raise policy.not_listed(write, agent, "callers", f"send work to {agent.name}")
    is_known = agent and (agent.subject or rules.workers)
    if agent and (rules.tasks == "caller" or (columns["restricted_to"] and row.parent_id and is_known)):
        columns["restricted_to"] = records.audience(write, agent.project_id, agent.key)
    elif columns["restricted_to"] and not (agent and _could_read(write, agent, columns["restricted_to"])):
        raise _hidden()
    if agent:
        usage.count_call(write, agent)
    called = {"called_by": caller.subject, "called_by_agent": caller.bound_agent, "called_at": write.tx.now}
    return (
        columns
        | called
        | {"approval": TASK if rules.approval else None, "caller_proof": proofs.of_caller(write, agent)}
    )


def check_readers(call: Call, row: HandoffRow) -> None:
    """Refuse a row that is hidden from those whom it is for."""
    if row.restricted_to and row.assignee and not row.target_key:
        raise _hidden()
    if row.approved and row.visibility == "private" and (agent := agent_of(call, row)) and agent.policy:
        raise InvalidInput(
            f"visibility: {agent.name} has a policy, and neither it nor an admin could read private work. "
            "Leave this out. An admin can hide its tasks from other members with `tasks: caller`.",
            field="visibility",
        )


def check_addition(
    call: Call, row: HandoffRow, *, holds: bool, as_admin: bool, redirects: bool, only_answers: bool
) -> bool:
    """Refuse an edit or a follow-up. Return whether it adds to a task that has yet to be let through."""
    agent = agent_of(call, row) if row.approved else None
    proofs.renew(call, row, agent)
    leaves = redirects and row.state not in HELD
    if not (agent and agent.policy) or row.approval == GRANTED or leaves:
        return row.approval == TASK and not leaves
    if holds and _is_own_work(call, agent, row):
        return False
    if redirects and not holds:  # It would go on working, beyond its limits.
        raise Conflict(
            f"{row.code} is held, and {agent.name} has a policy. Cancel it, and retry it with another agent."
        )
    if not (as_admin or policy.may_call(call, agent)):
        if holds and _is_held_by(row, agent):
            raise policy.not_listed(call, agent, "workers", f"save progress for {agent.name} unless it is named")
        raise policy.not_listed(call, agent, "callers", f"send more to {agent.name}")
    only_signs_in = only_answers and proofs.is_asked_for(call, row)  # Their token could end in another wait.
    if row.approval != TASK and policy.parse(agent.policy).approval and not only_signs_in:
        raise ApprovalNeeded(agent, row)
    return row.approval == TASK


def comes_back_from_another(call: Call, row: HandoffRow) -> AgentRow | None:
    """Return the agent with a policy that held work goes to next, if somebody else has had it meanwhile."""
    agent = agent_of(call, row) if row.approved and row.state in HELD else None
    return agent if agent and agent.policy and not _is_held_by(row, agent) else None


def check_release(write: Write, row: HandoffRow) -> None:
    """To take an agent's work away and put it back is to call it again."""
    if agent := comes_back_from_another(write, row):
        if not (policy.may_call(write, agent) or projects.may(write, Scope.ADMIN, row.project_id)):
            raise policy.not_listed(write, agent, "callers", f"send work to {agent.name}")
        if (row.called_at or 0) < (row.held_since or 0):
            usage.count_call(write, agent, is_live=True)


def needs_approval(call: Call, row: HandoffRow) -> bool:
    agent = agent_of(call, row) if row.approved else None
    return bool(agent and policy.parse(agent.policy).approval)


def takes_only_its_own(call: Call, project_id: str) -> AgentRow | None:
    """Return the agent that the caller acts as, if its policy says whose work it may be given."""
    agent = presence.find(call, project_id, call.caller.agent) if call.caller.agent else None
    rules = policy.parse(agent and agent.policy)
    return agent if rules.approval or rules.callers is not None else None


def not_addressed(agent: AgentRow) -> Forbidden:
    rule = "approval" if policy.parse(agent.policy).approval else "callers"
    return Forbidden(
        f"By its `{rule}` rule, {agent.name} takes only work that names it as target_agent. "
        f"{policy.who_can_change(agent, rule)}",
        **policy.details(agent, rule),
    )


def may_take(call: Call, row: HandoffRow) -> bool:
    return _obstacle(call, row) is None


def check_take(call: Call, row: HandoffRow) -> None:
    if obstacle := _obstacle(call, row):
        raise obstacle


def check_holder(call: Call, row: HandoffRow) -> None:
    """Refuse a holder who took the work as its agent, and may no longer act as that."""
    agent = agent_of(call, row) if row.approved and same_agent(row.holder_agent, row.target_key) else None
    if agent and not policy.may_work(call, agent):
        raise policy.not_listed(call, agent, "workers", f"act as {agent.name}")


def _obstacle(call: Call, row: HandoffRow) -> Forbidden | None:
    if call.caller.only_for:
        return tokens.only_for(call.caller)
    if row.approval == TASK:
        return Forbidden(
            f"{row.code} waits for a person to let it through, by its agent's `approval` rule. "
            "An approver can, with `handoff approval grant`.",
            rule="approval",
            target_agent=row.target_agent,
        )
    agent = agent_of(call, row) if row.approved else None
    if agent and not policy.may_work(call, agent):
        return policy.not_listed(call, agent, "workers", f"take work that is for {agent.name}")
    is_others = (
        row.approved and row.author != call.caller.subject and row.target_key not in addresses(call.caller.agent)
    )
    if is_others and (own := takes_only_its_own(call, row.project_id)):
        sender = policy.Party(row.author, None, groups_lapse=False)
        if policy.parse(own.policy).approval or not policy.may_call(call, own, sender):
            return not_addressed(own)
    return None


def _refuse_shared_name(call: Call, agent: AgentRow, name: str) -> None:
    if len(governed := [each.name for each in policy.reached(call, agent.project_id, name) if each.policy]) > 1:
        raise InvalidInput(
            f"target_agent: {len(governed)} agents with a policy answer to that. Name one.", field="target_agent"
        )


def _could_read(call: Call, agent: AgentRow, audience: str) -> bool:
    """Whether it is the agent that a task was hidden for, though it no longer hides new ones."""
    is_known = agent.subject or policy.parse(agent.policy).workers
    return bool(is_known) and audience == records.audience(call, agent.project_id, agent.key)


def _hidden() -> Forbidden:
    return Forbidden(
        "This work is hidden from the project by its agent's `tasks` rule. It can go on only to an agent with "
        "`tasks: caller`, and a part of it only to one that is remote or has `workers`. "
        "Send a new handoff with what others may know, or ask a project admin to set that.",
        rule="tasks",
    )


def _is_held_by(row: HandoffRow, agent: AgentRow) -> bool:
    return row.holder == agent.subject if agent.subject else agent.key in addresses(row.holder_agent)


def _is_own_work(call: Call, agent: AgentRow, row: HandoffRow) -> bool:
    """Whether the caller holds the row as this agent. What an agent saves for itself is no call to it."""
    if not (row.approved and row.holder == call.caller.subject and row.approval != TASK):
        return False
    is_open_to_all = not agent.subject and policy.parse(agent.policy).workers is None
    is_named_so = is_open_to_all and (not agent.policy or same_agent(call.caller.bound_agent, agent.name))
    own = agent_of(call, row)
    return own is not None and own.key == agent.key and (is_named_so or policy.is_the_agent(call, agent))
