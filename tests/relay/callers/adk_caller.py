import httpx
from calling import CARD, HEADERS, at_each_url
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part


async def call(url):
    async with httpx.AsyncClient(headers=HEADERS, timeout=60) as http:
        agent = RemoteA2aAgent("analyst", url + CARD, httpx_client=http)
        runner = InMemoryRunner(agent, app_name="planner")
        session = await runner.session_service.create_session(app_name="planner", user_id="ana")
        answers = []
        for text in ("Count the cafés", "And the bars"):
            message = Content(role="user", parts=[Part(text=text)])
            async for event in runner.run_async(user_id="ana", session_id=session.id, new_message=message):
                answers.append(event.error_message or (event.content and event.content.model_dump_json()))
        return [agent.description, *answers]


at_each_url(call)
