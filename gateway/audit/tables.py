"""What stands in the event log for the events that retention pruned."""

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log


class CheckpointRow(Stored, table=True):
    """A run of pruned events. `hash` is the last one's, and only the store's key can make `seal`."""

    __tablename__ = "checkpoints"

    last_seq: int = numbered_by_the_log()
    first_seq: int = big()
    hash: str
    seal: str
