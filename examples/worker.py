"""A worker: a function that takes the work of the agent `headliner`. It opens no port, and work waits while it is away.

HANDOFF_TOKEN=... python examples/worker.py
"""

import os

from handoff import Client, Job, Worker


def write_headline(job: Job) -> str:
    """Return the result. An exception would fail the handoff."""
    first_sentence = job.text.partition(".")[0]
    return first_sentence.title()


if __name__ == "__main__":
    url = os.environ.get("HANDOFF_URL", "http://127.0.0.1:8470")
    with Client(url, os.environ["HANDOFF_TOKEN"], agent="headliner") as client:
        Worker(client, write_headline).run()
