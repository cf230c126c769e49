import os

from calling import CARD, TOKEN, at_each_url
from crewai import LLM, Agent, Crew, Task
from crewai.a2a import A2AClientConfig
from crewai.a2a.auth import BearerTokenAuth
from crewai.a2a.updates import PollingConfig, StreamingConfig


async def call(url):
    answers = []
    for updates in (StreamingConfig(), PollingConfig(interval=0.1)):
        remote = A2AClientConfig(
            endpoint=url + CARD, auth=BearerTokenAuth(token=TOKEN), updates=updates, trust_remote_completion_status=True
        )
        model = LLM(model="delegating", provider="openai", base_url=os.environ["MODEL_URL"], api_key="none")
        agent = Agent(role="Planner", goal="Get the figures", backstory="Delegates.", llm=model, a2a=remote)
        task = Task(description="Find the number of cafés", expected_output="A number", agent=agent)
        answers.append((await Crew(agents=[agent], tasks=[task]).kickoff_async()).raw)
    return answers


at_each_url(call)
