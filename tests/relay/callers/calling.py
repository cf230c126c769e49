"""Has a caller do the same at each agent URL in the arguments, and prints its answers as the last line."""

import asyncio
import json
import os
import sys

TOKEN = os.environ["TOKEN"]
HEADERS = {"Authorization": f"Bearer {TOKEN}"}
CARD = "/.well-known/agent-card.json"


def at_each_url(call):
    answers = [asyncio.run(call(url)) for url in sys.argv[1:]]
    print("\n" + json.dumps(answers))
