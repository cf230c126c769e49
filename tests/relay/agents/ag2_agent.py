"""AG2. Its callers bring the tools."""

from ag2 import Agent
from ag2.a2a import A2AServer
from ag2.config import OpenAIConfig
from hosting import MODEL_URL, URL, serve

agent = Agent("analyst", config=OpenAIConfig("gpt-4o", base_url=MODEL_URL, api_key="none"))
serve(A2AServer(agent).build_jsonrpc(url=URL))
