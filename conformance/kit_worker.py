"""The agent that the official A2A test kit expects: an ordinary worker, which picks its part by the message id.

python -m conformance.kit_worker http://127.0.0.1:8470
"""

import argparse
import base64
import os
from collections.abc import Callable, Mapping
from typing import Any

from handoff import Client, Job, Worker

_FILE = {"filename": "output.txt", "media_type": "text/plain"}
_BYTES = {"raw": base64.b64encode(b"tck").decode(), **_FILE}
_LONG_ENOUGH_TO_SUBSCRIBE = 4
_OPEN_QUESTIONS = 90  # The kit leaves many unanswered, and each keeps its job.


def _deliver(part: str | Mapping[str, Any]) -> Callable[[Job], None]:
    return lambda job: job.attach(part)


def _in_chunks(job: Job) -> None:
    job.attach("chunk-1 ", artifact_id="chunks", last_chunk=False)
    job.attach("chunk-2", artifact_id="chunks", append=True)


def _take_time(job: Job) -> None:
    job.stopped.wait(_LONG_ENOUGH_TO_SUBSCRIBE)


def _ask(job: Job) -> Any:
    return _act(job, job.ask("What else should I know?").message_id)


_PARTS: Mapping[str, Callable[[Job], Any]] = {
    "tck-artifact-data": _deliver({"data": {"key": "value", "count": 42}}),
    "tck-artifact-file": _deliver(_BYTES),
    "tck-artifact-file-url": _deliver({"url": "https://example.com/output.txt", **_FILE}),
    "tck-artifact-text": _deliver("Generated text content"),
    "tck-complete-task": lambda job: "Hello from TCK",
    "tck-input-required": _ask,
    "tck-message-response": lambda job: job.reply("Direct message response"),
    "tck-reject-task": lambda job: job.decline("rejected"),
    "tck-stream-001": _deliver("Stream hello from TCK"),
    "tck-stream-002": lambda job: None,
    "tck-stream-003": _deliver("Stream task lifecycle"),
    "tck-stream-artifact-chunked": _in_chunks,
    "tck-stream-artifact-file": _deliver(_BYTES),
    "tck-stream-artifact-text": _deliver("Streamed text content"),
    "tck-stream-ordering-001": _deliver("Ordered output"),
    "test-resubscribe-message-id": _take_time,
}


def _act(job: Job, message_id: str) -> Any:
    prefix = max((prefix for prefix in _PARTS if message_id.startswith(prefix)), key=len, default=None)
    return _PARTS[prefix](job) if prefix else job.text


def act(job: Job) -> Any:
    return _act(job, job.message.message_id if job.message else "")


def main() -> None:
    parser = argparse.ArgumentParser(description="Acts out the A2A test kit's scenarios until Ctrl-C.")
    parser.add_argument("url", help="The gateway. HANDOFF_TOKEN gives its token, if it needs one.")
    with Client(parser.parse_args().url, os.environ.get("HANDOFF_TOKEN"), agent="kit-worker") as client:
        Worker(client, act, concurrency=_OPEN_QUESTIONS, unaddressed=True).run()


if __name__ == "__main__":
    main()
