"""What was happening here, when nothing was saved."""

from collections.abc import Sequence

from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.handoffs import completeness
from handoff.gateway.handoffs.brief import write_unsaved_brief
from handoff.gateway.handoffs.packet import Citation, Fact, Packet
from handoff.gateway.handoffs.replies import Generated, Resumed
from handoff.gateway.handoffs.requests import ResumeRequest
from handoff.gateway.memory.recall import ranking
from handoff.gateway.memory.recall.operations import RecallRequest
from handoff.gateway.memory.recall.reach import reach_of
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.observations.drafts import recent
from handoff.gateway.observations.rescue.packet import rescued
from handoff.gateway.sessions.place import project_here

_MOST_MEMORIES = 5


def continuation(call: Call, request: ResumeRequest, known: Sequence[MemoryRow] = ()) -> Resumed | None:
    """A packet from the caller's recent observations and from memory. It is not stored; None means too little."""
    project = project_here(call, request)
    steps = recent(call, project.project_id) if project else []
    packet = rescued(steps)
    if project is None or packet is None:
        return None
    packet = _with_memory(call, packet, project.project_id, known)
    call.notices.append(
        "No saved handoff fits, so this was generated from recent activity. It is not stored, and you hold nothing. "
        "To keep it, pass `generated.packet` to create (memory_handoff_create, `handoff create`)."
    )
    return Resumed(
        goal=packet.goal,
        status=packet.status,
        project_id=project.project_id,
        source_agent=steps[-1].agent,
        created_at=steps[0].at,
        updated_at=steps[-1].at,
        brief=write_unsaved_brief(packet, steps[-1].at, request.budget, request.warnings),
        generated=Generated(packet=packet, confidence=completeness.score(packet)),
    )


def _with_memory(call: Call, packet: Packet, project_id: str, known: Sequence[MemoryRow]) -> Packet:
    """The packet may be saved for the whole project, so it takes none of the caller's private records."""
    if Scope.MEMORY_READ not in call.caller.scopes:
        return packet
    reach = reach_of(call, RecallRequest(project_id=project_id), any_tool=True)
    about = " ".join([packet.goal, *packet.next_steps, *(file.path for file in packet.changed_files)])
    matched = [each.row for each in ranking.by_query(call, reach, about, _MOST_MEMORIES) if not each.excluded]
    rows = list({row.id: row for row in (*matched[:_MOST_MEMORIES], *known) if row.project_id == project_id}.values())
    facts = [Fact(text=row.content, evidence=f"memory {row.id}") for row in rows]
    citations = [Citation(kind="memory", ref=row.id) for row in rows]
    return packet.model_copy(update={"facts": packet.facts + facts, "citations": packet.citations + citations})
