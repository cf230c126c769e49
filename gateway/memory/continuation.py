"""What was happening here, when nothing was saved."""

from collections.abc import Sequence

from handoff.gateway.base.caller import Scope
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import completeness
from handoff.gateway.handoffs.api import Generated, Resumed, ResumeRequest
from handoff.gateway.handoffs.brief import write_unsaved_brief
from handoff.gateway.handoffs.packet import Citation, Fact, Packet
from handoff.gateway.memory import scoring
from handoff.gateway.memory.api import RecallRequest
from handoff.gateway.memory.filters import filters_of
from handoff.gateway.sessions.drafts import recent
from handoff.gateway.sessions.rescue.packet import rescued
from handoff.gateway.sessions.start import project_here
from handoff.gateway.store.tables import MemoryRow

_MOST_MEMORIES = 5


def continuation(call: Call, request: ResumeRequest, known: Sequence[MemoryRow] = ()) -> Resumed | None:
    """A packet from the caller's recent observations and from memory. It is not stored; None means too little."""
    project = project_here(call, request)
    steps = recent(call, project.project_id) if project and not call.caller.only_for else []
    packet = rescued(steps)
    if project is None or packet is None:
        return None
    packet = _with_memory(call, packet, project.project_id, known)
    call.add_notice(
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
    reach = filters_of(call, RecallRequest(project_id=project_id), any_tool=True)
    about = " ".join([packet.goal, *packet.next_steps, *(file.path for file in packet.changed_files)])
    matched = [each.row for each in scoring.by_query(call, reach, about, _MOST_MEMORIES) if not each.excluded]
    rows = list({row.id: row for row in (*matched[:_MOST_MEMORIES], *known) if row.project_id == project_id}.values())
    facts = [Fact(text=row.content, evidence=f"memory {row.id}") for row in rows]
    citations = [Citation(kind="memory", ref=row.id) for row in rows]
    return packet.model_copy(update={"facts": packet.facts + facts, "citations": packet.citations + citations})
