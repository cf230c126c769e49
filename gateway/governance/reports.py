"""The usage report. An admin sees a project's every caller, and anyone else their own calls."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Boolean, bindparam, func, literal_column, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import presence
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import SECOND, resolve, to_time
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.governance.api import AGENT_USAGE, Usage, UsageReport, UsageRequest
from handoff.gateway.handoffs.usage import DAY, SUMS, table
from handoff.gateway.store.sql import cached_query

_USUAL_SPAN = timedelta(days=30)


@cached_query
def _sums(daily: bool) -> Any:
    column = table.c
    groups = [column.agent_key, column.subject, *([column.day] if daily else [])]
    day = column.day if daily else literal_column("NULL")
    return (
        select(*groups[:2], day, func.max(column.longest), *(func.sum(column[name]) for name in SUMS))
        .where(column.project_id == bindparam("project_id"), column.day.between(bindparam("first"), bindparam("last")))
        .where(or_(bindparam("is_admin", type_=Boolean), column.subject == bindparam("subject")))
        .group_by(*groups)
        .order_by(*groups)
    )


@handles(AGENT_USAGE)
def report(call: Call, request: UsageRequest) -> UsageReport:
    now, rows = call.tx.now, list[tuple[Any, ...]]()
    first = resolve(_USUAL_SPAN if request.since is None else request.since, now, ago=True) // DAY
    last = (now if request.until is None else resolve(request.until, now, ago=True)) // DAY
    for project in [projects.named(call, request.project_id)] if request.project_id else projects.memberships(call):
        project_id = project.project_id
        listed = presence.find(call, project_id, request.name) if request.name else None
        who = {"subject": call.caller.subject, "is_admin": projects.may(call, Scope.ADMIN, project_id)}
        found = call.tx.tuples(_sums(request.daily), project_id=project_id, first=first, last=last, **who)
        wanted = listed.key if listed else agent_key(request.name)
        rows += [(project_id, *each) for each in found if wanted in (None, each[0])]
    page, cursor = projects.one_page(call, request, "u", rows)
    return UsageReport(items=[_usage(*each) for each in page], next_cursor=cursor)


def _usage(project_id: str, agent: str, caller: str, day: int | None, longest: int, *totals: Any) -> Usage:
    sums = dict(zip(SUMS, map(int, totals), strict=True))
    duration, ended = sums.pop("duration"), sums["completed"] + sums["failed"]
    return Usage(
        project_id=project_id,
        agent=agent,
        caller=caller,
        day=None if day is None else to_time(day * DAY).date(),
        mean_seconds=round(duration / ended / SECOND, 3) if ended else None,
        longest_seconds=round(longest / SECOND, 3) if ended else None,
        **sums,
    )
