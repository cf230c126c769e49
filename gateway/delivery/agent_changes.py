"""What stands between an admin and a change to an agent: the settings that they saw, and the harm that it would do."""

from collections.abc import Iterator

from handoff.gateway.auth.agents import credentials, instances
from handoff.gateway.auth.agents.api import Agent, AgentChange, AgentRequest, Policy
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.errors import StateChanged
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.engine.call import Call

_RIGHTS = {"callers": "send it work", "workers": "act as it"}
_LIMITS = {
    "max_active": "live tasks",
    "max_daily": "tasks a day",
    "max_active_per_caller": "live tasks from one caller",
    "max_daily_per_caller": "tasks a day from one caller",
}


def revision(call: Call, row: AgentRow) -> str:
    """Stands for all that `agent_add` sets, and for nothing that the agent's card or health changes."""
    client = credentials.oauth_client(call, row)
    settings = [
        [row.created_at, row.description, row.skills, row.secrets, bool(row.public), row.policy, row.confirmed_urls],
        [each.card_url for each in instances.of(row)],
        [credentials.headers(call, row), client and client.model_dump()],
    ]
    return call.key.digest("agent revisions", dump_json(settings))[:12]


def require_revision(call: Call, row: AgentRow | None, request: AgentChange) -> None:
    if not request.revision:
        return
    if row is None:
        raise StateChanged(f"{request.name} has been removed meanwhile, so nothing was changed.")
    if request.revision != (present := revision(call, row)):
        raise StateChanged(
            f"{row.name} has been changed meanwhile, so nothing was done. Look at it as it is now, and then try again.",
            revision=present,
        )


def replaced(before: Agent, after: Agent, request: AgentRequest) -> Iterator[str]:
    """A request that names no revision may have been meant for a new agent."""
    if not request.revision and after.revision != before.revision:
        where = f"at {before.card_url}" if before.card_url else "as a local agent"
        yield f"{before.name} is listed already, {where}. What you gave replaces its settings, and the others stay."
    if before.has_credential and not after.has_credential:
        yield f"Its stored credential will be erased{'' if request.auth == 'none' else ': it is for another host'}."


def lifted(before: Agent, after: Agent, request: AgentRequest) -> list[str]:
    """Return a sentence for each protection that the change takes away."""
    return [*_loosened(before, after), *_exposed(before, after, request)]


def removal(agent: Agent) -> Iterator[str]:
    if agent.kind == "remote":
        yield f"The settings of {agent.name} will be erased{', with its credential' if agent.has_credential else ''}."
    if held := agent.handoffs.accepted + agent.handoffs.waiting:
        fate = "They will be open again, and it is not told to stop" if agent.card_url else "It keeps them"
        yield f"{agent.name} holds {held} handoff(s). {fate}."
    if agent.handoffs.open:
        yield f"{agent.handoffs.open} open handoff(s) for it will stay queued until they are taken or expire."
    if any(getattr(agent, name) is not None for name in Policy.model_fields):
        yield "Its policy ends with it: any writer can then send work to that name, and take it."


def _loosened(before: Agent, after: Agent) -> Iterator[str]:
    for rule, right in _RIGHTS.items():
        old, new = getattr(before, rule), getattr(after, rule)
        if old is not None and new is None:
            yield f"Every writer in the project can then {right}."
        elif old is not None and (added := set(new) - set(old)):
            yield f"{', '.join(sorted(added))} can then {right}."
    if before.tasks and not after.tasks:
        yield "Every member can then read its new tasks."
    if before.approval and not after.approval:
        yield "Its tasks then need no approval."
    elif before.approval and before.approvers and not after.approvers:
        yield "Every admin of the project can then approve its tasks."
    elif before.approval and (added := set(after.approvers or ()) - set(before.approvers or ())):
        yield f"{', '.join(sorted(added))} can then approve its tasks."
    for rule, counted in _LIMITS.items():
        old, new = getattr(before, rule), getattr(after, rule)
        if old and (not new or new > old):
            yield f"Its limit of {old:,} {counted} {f'rises to {new:,}' if new else 'is lifted'}."


def _exposed(before: Agent, after: Agent, request: AgentRequest) -> Iterator[str]:
    if (before.secrets, after.secrets) == ("mask", "pass"):
        yield "Secrets in a conversation then reach its other party unmasked."
    if after.public and not before.public:
        yield "Anyone can then read its card, without a token."
    is_kept = before.has_credential and after.has_credential and not (request.credential or request.client_secret)
    if is_kept and (new := _destinations(after) - _destinations(before)):
        yield f"Its stored credential, or a token got with it, can then go to {', '.join(sorted(new))}."


def _destinations(agent: Agent) -> set[str]:
    return set(filter(None, [agent.card_url, agent.token_url, *(agent.instances or ()), *(agent.confirmed_urls or ())]))
