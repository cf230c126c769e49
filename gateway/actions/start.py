"""A session's start, which spans the work that waits and memory."""

from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.memory.standing import standing_text
from handoff.gateway.sessions.api import SESSION_START, Greeting, SessionStartRequest
from handoff.gateway.sessions.start import greet, project_here
from handoff.gateway.sessions.unsaved import rescue_unheld


@handles(SESSION_START)
def session_start(call: Call, request: SessionStartRequest) -> Greeting:
    project = project_here(call, request)
    if request.rescue_only:
        if project:
            rescue_unheld(call, project.project_id, request.session_id)
        return Greeting(text="")
    return greet(call, request, project, standing_text(call, project.project_id if project else None, request.host))
