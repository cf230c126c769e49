"""What was happening here, when nothing was saved."""

from collections.abc import Sequence
from dataclasses import replace

from handoff.gateway.base.caller import Scope
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import completeness
from handoff.gateway.handoffs.api import Generated, Resumed, ResumeRequest
from handoff.gateway.handoffs.brief import write_unsaved_brief
from handoff.gateway.handoffs.packet import Citation, Fact, Packet
from handoff.gateway.memory import doubts, scoring
from handoff.gateway.memory.api import RecallRequest
from handoff.gateway.memory.filters import filters_of
from handoff.gateway.memory.scoring import Ranked
from handoff.gateway.sessions.drafts import recent
from handoff.gateway.sessions.start import project_here
from handoff.gateway.store.tables import MemoryRow

_MOST_MEMORIES, _MOST_CITED = 5, 20


def continuation(
    call: Call, request: ResumeRequest, known: Sequence[MemoryRow] = (), *, beside_saved: bool = False
) -> Resumed | None:
    """A packet from the caller's recent observations and from memory. It is not stored; None means too little."""
    project = project_here(call, request)
    steps, packet = recent(call, project.project_id) if project and not call.caller.only_for else ([], None)
    if project is None or packet is None:
        return None
    packet = _with_memory(call, packet, project.project_id, known)
    subject = "The brief" if beside_saved else "No saved handoff fits, so this"
    call.add_notice(
        f"{subject} was generated from recent activity. It is not stored, and you hold nothing. "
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
    rows = {row.id: row for row in (*matched[:_MOST_MEMORIES], *known) if row.project_id == project_id}.values()
    shared = replace(reach, spaces=[project_id])
    cited = doubts.with_doubts(call, shared, [Ranked(row, 0, None) for row in rows], _MOST_CITED)[:_MOST_CITED]
    facts = [Fact(text=_marked(each), evidence=f"memory {each.row.id}") for each in cited]
    citations = [Citation(kind="memory", ref=each.row.id) for each in cited]
    return packet.model_copy(update={"facts": packet.facts + facts, "citations": packet.citations + citations})


def _marked(each: Ranked) -> str:
    marks = doubts.marks(each)
    return f"[{'; '.join(marks)}] {each.row.content}" if marks else each.row.content
