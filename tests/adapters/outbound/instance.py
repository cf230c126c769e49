"""One instance of an SDK agent, as a process that can be killed. It prints its URL, and ends when its input does."""

import sys
from collections import defaultdict

from tests.support.remote_agents import RemoteAgent, says

heard = defaultdict(list)


async def remember(agent, task, message):
    """Asks for more until it is told to finish, and then says all that it heard in this context."""
    heard[task.context_id].append(said := message.parts[0].text)
    if said == "finish":
        await task.complete(says(task, f"{agent.url} {' '.join(heard[task.context_id])}"))
    else:
        await task.requires_input(says(task, agent.url))


if __name__ == "__main__":
    with RemoteAgent(remember) as running:
        print(running.start().url, flush=True)
        sys.stdin.read()
