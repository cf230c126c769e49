"""What was happening here, when nothing was saved."""

from handoff.gateway.call import Call
from handoff.gateway.handoffs import completeness
from handoff.gateway.handoffs.brief import write_unsaved_brief
from handoff.gateway.handoffs.replies import Generated, Resumed
from handoff.gateway.handoffs.requests import ResumeRequest
from handoff.gateway.observations.drafts import recent
from handoff.gateway.observations.rescue.packet import rescued
from handoff.gateway.sessions.place import project_here


def continuation(call: Call, request: ResumeRequest) -> Resumed | None:
    """A packet from the caller's recent observations. Nothing is stored, and None means that there is too little."""
    project = project_here(call, request)
    steps = recent(call, project.project_id) if project else []
    packet = rescued(steps)
    if project is None or packet is None:
        return None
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
