"""Counting each agent's calls, and holding them to its limits. The counts commit with the work, in every replica."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from sqlalchemy import BigInteger, bindparam, case, exists, func, insert, literal_column, select, text, update

from handoff.gateway.auth.agents import policy
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.errors import RateLimited
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.tables import AgentUsageRow
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow, table_of
from handoff.gateway.telemetry import metrics

DAY = 86_400 * SECOND
SUMS = ("calls", "completed", "failed", "duration", "input_tokens", "output_tokens")
_FAILURES = (State.FAILED, State.EXPIRED, State.DECLINED)
_RETRY_SECONDS = 5
_MOST_TOKENS = 10**12  # So that no agent's word can overflow a sum.
_TOKEN_NAMES = {
    "input_tokens": ("inputtokens", "prompttokens", "prompttokencount", "genaiusageinputtokens"),
    "output_tokens": ("outputtokens", "completiontokens", "candidatestokencount", "genaiusageoutputtokens"),
}

table = table_of(AgentUsageRow)
_KEY = {column.name: bindparam(f"key_{column.name}", type_=column.type) for column in table.primary_key}
_is_this = [table.c[name] == value for name, value in _KEY.items()]
_duration = bindparam("add_duration", type_=BigInteger)
# Two statements that read nothing back, so a database server gets them with the commit.
_BEGIN = Query(
    lambda: insert(table).from_select(
        [*_KEY, *SUMS, "longest"],
        select(*_KEY.values(), *(literal_column("0").label(name) for name in (*SUMS, "longest"))).where(
            ~exists().where(*_is_this)
        ),
    )
)
_ADD = Query(
    lambda: (
        update(table)
        .where(*_is_this)
        .values({name: table.c[name] + bindparam(f"add_{name}") for name in SUMS})
        .values(longest=case((table.c.longest < _duration, _duration), else_=table.c.longest))
    )
)
_TODAY = Query(lambda: select(table.c.subject, table.c.calls).where(*_is_this[:-1]))


@cached_query
def _active(address_count: int) -> Any:
    column = handoffs.c
    return (
        select(func.coalesce(column.called_by, column.author), func.count())
        .where(any_of(column.target_key, "address", address_count), text("state IN ('open', 'accepted', 'waiting')"))
        .where(column.project_id == bindparam("project_id"), column.approved)
        .group_by(literal_column("1"))
    )


def count_call(write: Write, agent: AgentRow, *, is_live: bool = False) -> None:
    """Count one more call by the caller, or refuse it. `is_live` says that its task has a place already."""
    rules, subject = policy.parse(agent.policy), write.caller.subject
    if (rules.max_active or rules.max_active_per_caller) and not is_live:
        keys = addresses(agent.key)
        counts = write.tx.tuples(_active(len(keys)), **spread("address", keys), project_id=agent.project_id)
        _refuse_excess(write, agent, "max_active", dict(counts), "at a time", _RETRY_SECONDS)
    if rules.max_daily or rules.max_daily_per_caller:
        counts = write.tx.tuples(_TODAY, **_key(write, agent, subject))
        _refuse_excess(write, agent, "max_daily", dict(counts), "a day (UTC)", (DAY - write.tx.now % DAY) // SECOND + 1)
    _add(write, agent, subject, calls=1)
    write.tx.after_commit.append(partial(metrics.agent_called, agent.project_id, agent.key))


def count_ending(write: Write, row: HandoffRow) -> None:
    """Count the outcome of a call that has just ended. If another agent held the work, it is that one's."""
    name = row.holder_key if row.holder_key and row.target_key not in addresses(row.holder_key) else row.target_key
    if not (row.called_by and row.called_at and (agent := policy.addressed(write, row.project_id, name))):
        return
    outcome = {"completed": int(row.state == State.COMPLETED), "failed": int(row.state in _FAILURES)}
    duration = max(0, write.tx.now - row.called_at) if any(outcome.values()) else None
    spent = {name: getattr(row, name) or 0 for name in _TOKEN_NAMES}
    _add(write, agent, row.called_by, **outcome, duration=duration or 0, **spent)
    seconds = None if duration is None else duration / SECOND
    ended = partial(metrics.agent_call_ended, agent.project_id, agent.key, row.state, seconds, *spent.values())
    write.tx.after_commit.append(ended)


def note_tokens(write: Write, row: HandoffRow, reports: Iterable[Mapping[str, Any] | None]) -> None:
    """Keep the tokens that an agent's metadata reports. Agents give running totals, so the last report stands."""
    found: dict[str, int] = {}
    for metadata in filter(None, reports):
        inner = [value for name, value in metadata.items() if "usage" in name.lower() and isinstance(value, dict)]
        for name, value in (item for each in (metadata, *inner) for item in each.items()):
            if type(value) in (int, float) and 0 <= value <= _MOST_TOKENS:
                plain = "".join(filter(str.isalpha, name[:50].lower()))
                found |= {column: int(value) for column, known in _TOKEN_NAMES.items() if plain in known}
    write.tx.update(HandoffRow, row, **found)


def _refuse_excess(write: Write, agent: AgentRow, limit: str, counts: dict[str, int], per: str, wait: int) -> None:
    own, rules = counts.get(write.caller.subject, 0), policy.parse(agent.policy)
    for rule, count, whose in ((f"{limit}_per_caller", own, " from one caller"), (limit, sum(counts.values()), "")):
        if 0 < (most := getattr(rules, rule) or 0) <= count:
            raise RateLimited(
                f"{agent.name} takes {most:,} task(s) {per}{whose}, by its `{rule}` rule. Try again later. "
                f"{policy.who_can_change(agent, rule)}",
                limit=rule,
                retry_after=wait,
                **policy.details(agent, rule),
            )


def _key(write: Write, agent: AgentRow, subject: str) -> dict[str, Any]:
    values = (agent.project_id, agent.key, write.tx.now // DAY, subject)
    return {f"key_{name}": value for name, value in zip(_KEY, values, strict=True)}


def _add(write: Write, agent: AgentRow, subject: str, **amounts: int) -> None:
    write.tx.run(_BEGIN, key := _key(write, agent, subject))
    write.tx.run(_ADD, key | {f"add_{name}": amounts.get(name, 0) for name in SUMS})
