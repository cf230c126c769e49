"""The tool runs here, at the request of the remote agent's model. AG2 offers it only if the card has its extension."""

from ag2 import Agent
from ag2.a2a import A2AConfig
from calling import HEADERS, at_each_url


def ask_person(question: str) -> str:
    """Asks the person."""
    return f"{question} 2026"


async def call(url):
    answers = []
    for streaming in (True, False):
        agent = Agent("planner", config=A2AConfig(url, headers=HEADERS, streaming=streaming), tools=[ask_person])
        first = await agent.ask("Ask me")
        second = await first.ask("And the bars")
        answers += [first.body, second.body]
    return answers


at_each_url(call)
