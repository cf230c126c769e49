"""The Python SDK for A2A 0.3."""

import asyncio

from a2a import types
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from hosting import EXTENSION, URL, events_for, serve


class Executor(AgentExecutor):
    async def execute(self, context, event_queue):
        if EXTENSION in context.requested_extensions:
            context.add_activated_extension(EXTENSION)
        turn = {"taskId": context.task_id, "contextId": context.context_id, "new": context.current_task is None}
        turn["message"] = context.message.model_dump(mode="json", exclude_none=True)
        for event in await events_for(turn, "0.3"):
            if event == "wait":
                await asyncio.Future()
            await event_queue.enqueue_event(types.SendStreamingMessageSuccessResponse(result=event).result)

    async def cancel(self, context, event_queue):
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.cancel(task.new_agent_message([types.TextPart(text="Stopped at page 3.")]))


card = types.AgentCard(
    name="Analyst",
    description="Reads reports.",
    version="1",
    url=URL,
    capabilities={"streaming": True, "extensions": [{"uri": EXTENSION}]},
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)
serve(A2AStarletteApplication(card, DefaultRequestHandler(Executor(), InMemoryTaskStore())).build())
