"""Pydantic AI, served by fasta2a."""

from fasta2a.pydantic_ai import agent_to_a2a
from hosting import EXTENSION, MODEL_URL, URL, serve
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

model = OpenAIChatModel("gpt-4o", provider=OpenAIProvider(base_url=MODEL_URL, api_key="none"))
serve(agent_to_a2a(Agent(model, name="Analyst"), url=URL, extensions=[{"uri": EXTENSION}]))
