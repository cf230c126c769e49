"""What the test gives each agent: a listening socket, the URL to put in its card, and a model."""

import json
import os
import socket

import httpx
import uvicorn

URL, MODEL_URL = os.environ["URL"], os.environ["MODEL_URL"]
EXTENSION = "https://example.com/ext/citations/v1"


def serve(app):
    listening = socket.socket(fileno=int(os.environ["SOCKET"]))
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listening])


async def events_for(turn, version):
    """A bare SDK has no agent loop, so the model writes the A2A events themselves."""
    request = {"model": f"a2a-{version}", "messages": [{"role": "user", "content": json.dumps(turn)}]}
    async with httpx.AsyncClient(verify=False, timeout=60) as http:  # Plain HTTP; loading the trusted roots is slow.
        reply = await http.post(f"{MODEL_URL}/chat/completions", json=request)
    return json.loads(reply.json()["choices"][0]["message"]["content"])
