"""The gauges, from indexes: only open handoffs and unsent changes are looked at one by one."""

from sqlalchemy import func, select

from handoff.gateway.admin.api import METRICS, Gauges
from handoff.gateway.base.errors import Forbidden
from handoff.gateway.base.models import SECOND, Request
from handoff.gateway.delivery.outbox.records import DONE, UNSENT, condition, subscriptions
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import ProjectRow, table_of
from handoff.gateway.telemetry.metrics import BACKLOG, HANDOFFS, OLDEST_OPEN

SCRAPER = "metrics"
"""The subject that may read the totals without being in any project."""

_row, _sub = handoffs.c, subscriptions.c
_ALL = Query(lambda: select(_row.state, func.count()).group_by(_row.project_id, _row.state))
_in_any_project = _row.project_id.in_(select(table_of(ProjectRow).c.id))  # The index starts with the project.
_OLDEST_OPEN = Query(lambda: select(func.min(_row.created_at)).where(_in_any_project, _row.state == State.OPEN.value))
_BACKLOGS = Query(lambda: select(_sub.state, _sub.attempts, UNSENT).where(_sub.state != DONE))


@handles(METRICS)
def read(call: Call, request: Request) -> Gauges:
    caller = call.caller
    if not caller.is_owner and not (caller.subject == SCRAPER and caller.token_id):
        raise Forbidden(
            "Metrics cover every project, so they need the owner's token or one made for them: "
            f"`handoff token create --subject {SCRAPER} --scope handoff:read`."
        )
    counts = dict.fromkeys(State, 0)
    for state, count in call.tx.tuples(_ALL):
        counts[state] += count
    oldest_open = call.tx.value(_OLDEST_OPEN) or call.tx.now
    backlog = dict.fromkeys(("sending", "retrying", "dead"), 0)
    for state, attempts, unsent in call.tx.tuples(_BACKLOGS):
        if unsent:
            backlog[condition(state, attempts, unsent)] += unsent
    return Gauges(
        values={
            HANDOFFS.name: [((state.value,), count) for state, count in counts.items()],
            OLDEST_OPEN.name: [((), (call.tx.now - oldest_open) / SECOND)],
            BACKLOG.name: [((state,), count) for state, count in backlog.items()],
        }
    )
