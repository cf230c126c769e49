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
    observations = list(recent(call, project.project_id)) if project else []
    # Sessions are kept apart, and the one that asks knows its own story: it comes last.
    sessions = dict.fromkeys(seen.session_id for seen in sorted(observations, key=lambda seen: seen.at, reverse=True))
    for session_id in sorted(sessions, key=lambda each: each == request.session_id):
        steps = [seen for seen in observations if seen.session_id == session_id]
        if project and (packet := rescued(steps)):
            call.notices.append(
                "No saved handoff fits, so this was generated from recent activity. It is not stored, and you hold "
                "nothing. To keep it, pass `generated.packet` to create (memory_handoff_create, `handoff create`)."
            )
            began, ended = min(seen.at for seen in steps), max(seen.at for seen in steps)
            return Resumed(
                goal=packet.goal,
                status=packet.status,
                project_id=project.project_id,
                source_agent=steps[-1].agent,
                created_at=began,
                updated_at=ended,
                brief=write_unsaved_brief(packet, ended, request.budget, request.warnings),
                generated=Generated(packet=packet, confidence=completeness.score(packet)),
            )
    return None
