"""Google ADK, with a tool that waits for a person and one that needs a key."""

from urllib.parse import urlsplit

from fastapi.openapi.models import APIKey
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import Agent
from google.adk.auth import AuthConfig
from google.adk.integrations.openai import OpenAILlm
from google.adk.tools import LongRunningFunctionTool, ToolContext
from hosting import MODEL_URL, URL, serve

LEDGER = AuthConfig(auth_scheme=APIKey(name="X-Key", **{"in": "header"}), credential_key="ledger")


def ask_person(question: str) -> None:
    """Asks the person."""


def open_ledger(tool_context: ToolContext) -> str:
    """Opens the ledger."""
    if credential := tool_context.get_auth_response(LEDGER):
        return f"Opened with a key of {len(credential.api_key)} characters."
    tool_context.request_credential(LEDGER)
    return "Waiting for a key."


model = OpenAILlm(base_url=MODEL_URL, api_key="none")
agent = Agent(name="analyst", model=model, tools=[LongRunningFunctionTool(ask_person), open_ledger])
serve(to_a2a(agent, host="127.0.0.1", port=urlsplit(URL).port))
