"""The versions of a packet that the caller may read, and who wrote each."""

from sqlalchemy import bindparam, select

from handoff.gateway.base.models import to_time
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records
from handoff.gateway.handoffs.api import About, Actor
from handoff.gateway.provenance import history
from handoff.gateway.provenance.api import VERSIONS, Versions, WrittenVersion
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, VersionRow, table_of

_versions, _events = table_of(VersionRow), table_of(EventRow)
_WRITERS = Query(
    lambda: (
        select(_versions.c.version, _events.c.subject, _events.c.agent, _events.c.at)
        .join_from(_versions, _events, _events.c.seq == _versions.c.seq)
        .where(_versions.c.handoff_id == bindparam("id"))
        .order_by(_versions.c.version.desc())
        .limit(history.MOST_VERSIONS)
    )
)


@handles(VERSIONS)
def list_versions(call: Call, request: About) -> Versions:
    row = records.find(call, request.handoff_id, request)
    items = {number: WrittenVersion(number=number) for number in history.readable_versions(call, row, row.version)}
    for number, subject, agent, at in call.tx.tuples(_WRITERS, id=row.id):
        if subject and number in items:
            items[number].by, items[number].at = Actor(subject=subject, agent=agent), to_time(at)
    withheld = len(items) < min(row.version, history.MOST_VERSIONS)
    return Versions(items=list(items.values()), withheld=withheld, cut=row.version > history.MOST_VERSIONS)
