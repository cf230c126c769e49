"""A lineage's parts as a tree."""

from dataclasses import dataclass, field

from handoff.gateway.provenance.api import Hop, Trace


@dataclass
class Branch:
    """One piece of work, however often it was passed on or retried."""

    hop: Hop | None = None
    """The newest of its handoffs that the visitor can read."""
    is_here: bool = False
    parts: list["Branch"] = field(default_factory=list)


def grow(trace: Trace) -> list[Branch]:
    """Return the work at the top, if it has parts."""
    tops, branches = list[Branch](), list[Branch]()
    for node in trace.nodes:
        if node.parent is None or node.is_part:
            (tops if node.parent is None else branches[node.parent].parts).append(branch := Branch())
        else:
            branch = branches[node.parent]
        branches.append(branch)
        if node.handoff:
            branch.hop = node.handoff
            branch.is_here |= node.handoff.handoff_id == trace.handoff_id
    return [top for top in tops if top.parts]
