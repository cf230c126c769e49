"""An orchestrator: the agent `editor` splits each job into parts for agent.py and worker.py, and joins their results.

If it dies halfway, the next one runs `edit` again, and `delegate` returns the parts that were already sent.

    HANDOFF_TOKEN=... python examples/orchestrator.py
"""

import os

from handoff import Client, Job, Worker


def edit(job: Job) -> str:
    parts = [job.delegate(job.text, target_agent=agent) for agent in ("headliner", "counter")]
    headline, length = job.gather(parts)
    for part in (headline, length):
        if part.state != "completed":
            raise RuntimeError(f"Part {part.code} is {part.state}: {part.reason}")
    return f"{headline.result} ({length.result})"


if __name__ == "__main__":
    url = os.environ.get("HANDOFF_URL", "http://127.0.0.1:8470")
    with Client(url, os.environ["HANDOFF_TOKEN"], agent="editor") as client:
        Worker(client, edit, concurrency=4).run()
