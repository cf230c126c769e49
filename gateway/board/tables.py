"""The board has no table, only an index that finds lapsed leases among any amount of open work."""

from sqlalchemy import text

from handoff.gateway.store.columns import partial_index
from handoff.gateway.store.tables import HandoffRow, table_of

IS_LAPSED = text("state = 'open' AND holder IS NOT NULL")
"""Without parameters, so that a planner can tell that the index applies."""

_row = table_of(HandoffRow).c
partial_index("handoffs_lapsed", _row.project_id, _row.state, _row.changed_seq, where=IS_LAPSED)
