"""Strands, with a tool that interrupts."""

from hosting import MODEL_URL, URL, serve
from strands import Agent, ToolContext, tool
from strands.models.openai import OpenAIModel
from strands.multiagent.a2a import A2AServer


@tool(context=True)
def ask_person(question: str, tool_context: ToolContext) -> str:
    """Asks the person."""
    return tool_context.interrupt("question", reason=question)


def agent(_context_id):
    model = OpenAIModel(client_args={"base_url": MODEL_URL, "api_key": "none"}, model_id="gpt-4o")
    return Agent(model, tools=[ask_person], name="Analyst", description="Reads reports.")


serve(A2AServer(agent_factory=agent, http_url=URL).to_starlette_app())
