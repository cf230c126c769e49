# /// script
# dependencies = ["strands-agents[a2a,openai]==1.70.0"]
# ///
"""A Strands agent with one tool, served over A2A. Without OPENAI_API_KEY, a stand-in takes the model's place.

Strands needs an older A2A SDK than Handoff does, so it runs in an environment of its own:

    uv run examples/strands_agent.py [--port 9001]
"""

import argparse
import json
import os
from collections.abc import AsyncIterator
from typing import Any

from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.multiagent.a2a import A2AServer
from strands.types.content import Messages
from strands.types.streaming import StreamEvent


def longest_word(text: str) -> str:
    """Find the longest word in a text."""
    return max(text.split(), key=len, default="")


class StandIn(OpenAIModel):
    """Gives the message to the tool, and then reports what the tool said. It calls no service."""

    async def stream(self, messages: Messages, *args: Any, **kwargs: Any) -> AsyncIterator[StreamEvent]:
        last = messages[-1]["content"][0]
        yield {"messageStart": {"role": "assistant"}}
        if "toolResult" in last:
            word = last["toolResult"]["content"][0]["text"]
            yield {"contentBlockDelta": {"delta": {"text": f"The longest word is {word}."}}}
        else:
            use = {"name": "longest_word", "toolUseId": f"call-{len(messages)}"}
            yield {"contentBlockStart": {"start": {"toolUse": use}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps({"text": last.get("text", "")})}}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn" if "toolResult" in last else "tool_use"}}


def new_agent(context_id: str) -> Agent:
    model = OpenAIModel if os.environ.get("OPENAI_API_KEY") else StandIn
    return Agent(
        model(model_id=os.environ.get("OPENAI_MODEL", "gpt-4o")),
        tools=[tool(longest_word)],
        name="linguist",
        description="Finds the longest word in a message.",
        system_prompt="Tell the user the longest word in their message.",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A Strands agent that finds the longest word.")
    parser.add_argument("--port", type=int, default=9001)
    A2AServer(agent_factory=new_agent, port=parser.parse_args().port, enable_a2a_compliant_streaming=True).serve()
