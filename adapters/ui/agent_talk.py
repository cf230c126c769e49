"""Trying an agent: a conversation of the signed-in person's own calls to it."""

from starlette.responses import Response

from handoff.adapters.ui.agent import named
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.delivery.calls.api import AGENT_CALL
from handoff.gateway.handoffs.api import CANCEL, GET, LIST
from handoff.gateway.provenance.api import TRANSCRIPT

section = Section()

_MOST_TASKS = 20


@section.get("/agents/try")
async def talk(visit: PageRequest) -> Response:
    try:
        agent = await named(visit)
    except NotFound:
        if visit.refusal is None:
            raise
        return visit.page("refused.html")  # Whoever may no longer call it no longer sees it, but is told why.
    thread = visit.typed("thread") or visit.asked("thread").get("thread", "")
    found = await visit.call(LIST, target_agent=agent.name, thread_id=thread, limit=_MOST_TASKS) if thread else None
    tasks = sorted(found.items if found else (), key=lambda task: task.created_at)
    # The form's question is read first, so that it is never newer than the turns that are shown.
    called = await visit.call(AGENT_CALL, agent=agent.name, conversation=thread, wait=0) if tasks else None
    return visit.page(
        "agent_talk.html",
        agent=agent,
        thread=thread,
        called=called,
        tasks=[(task, await visit.call(TRANSCRIPT, handoff_id=task.handoff_id)) for task in tasks],
        has_more=bool(found and found.next_cursor),
    )


@section.post("/agents/try", again=talk)
async def send(visit: PageRequest) -> Response:
    name, message = visit.typed("name"), visit.typed("message")
    if not message.strip():
        raise InvalidInput("message: say something.", field="message")
    called = await visit.call(
        AGENT_CALL, agent=name, message=message, **visit.filled("conversation"), as_seen=True, wait=0
    )
    thread = visit.typed("thread") or (await visit.call(GET, handoff_id=called.handoff_id)).thread_id
    return visit.redirect(visit.url("agents", "try", name=name, thread=thread) + "#say-message", *called.notices)


@section.post("/agents/cancel", again=talk)
async def cancel(visit: PageRequest) -> Response:
    ended = await visit.call(CANCEL, handoff_id=visit.typed("handoff_id"))
    return visit.redirect(visit.url("agents", "try", name=visit.typed("name"), thread=ended.thread_id), *ended.notices)
