import httpx
from a2a.client import ClientConfig
from calling import HEADERS, at_each_url
from strands.agent.a2a_agent import A2AAgent


async def call(url):
    async with httpx.AsyncClient(headers=HEADERS, timeout=60) as http:
        agent = A2AAgent(url, client_config=ClientConfig(httpx_client=http))
        results = [await agent.invoke_async(text) for text in ("Count the cafés", "Chat with Ana", "Ask me")]
        return [agent.name, agent.description, *(f"{result.stop_reason}: {result}" for result in results)]


at_each_url(call)
