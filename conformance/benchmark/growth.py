"""What ten times the input costs the server, with its indexing."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from uuid import uuid4

from conformance.benchmark import processes
from conformance.benchmark.report import Effort
from handoff import Client

_INDEXING_SECONDS = 1.5


def _words(count: int) -> list[str]:
    """New words, so that each costs the index something."""
    prefix = uuid4().hex[:6]
    return [f"word{prefix}x{number} " for number in range(count)]


def _chunks(client: Client, count: int) -> None:
    made = client.create(goal="Write it up")
    chunks = [{"artifact_id": "a", "text": word, "append": True, "last_chunk": False} for word in _words(count)]
    client.attach(made.handoff_id, lease=client.resume(made.handoff_id).lease, artifacts=chunks)


def _messages(client: Client, count: int) -> None:
    made = client.create(goal="Write it up")
    for word in _words(count):
        client.comment(made.handoff_id, text=f"Step {word} is done.")


def _parts(client: Client, count: int) -> None:
    client.create(goal="Read these", message={"parts": [{"text": word} for word in _words(count)]})


def _files(client: Client, count: int) -> None:
    client.create(goal="Rename", changed_files=[f"src/{word.strip()}.py" for word in _words(count)])


_KINDS: dict[str, tuple[Callable[[Client, int], None], int]] = {
    "chunks": (_chunks, 500),
    "messages": (_messages, 70),
    "parts": (_parts, 500),
    "files": (_files, 450),
}


def run(effort: Effort) -> None:
    with processes.handoff() as server, Client(server.url, server.token) as client:

        def spent() -> float:
            """In ms. The scheduler's own count is far finer than a process's clock ticks."""
            threads = Path(f"/proc/{server.process_id}/task").glob("*/schedstat")
            return sum(int(each.read_text().split()[0]) for each in threads) / 1e6

        def cost(work: Callable[[Client, int], None], count: int) -> float:
            before = spent()
            work(client, count)
            time.sleep(_INDEXING_SECONDS)
            return spent() - before

        for work, count in _KINDS.values():
            work(client, count)  # Loads the code.
        time.sleep(_INDEXING_SECONDS)
        idle = median(cost(lambda client, count: None, 0) for _ in range(effort.rounds))
        print(f"\nThe server's processor time, less the {idle:.0f} ms that it spends idle meanwhile:")
        for name, (work, count) in _KINDS.items():
            few, many = (median(cost(work, n) for _ in range(effort.rounds)) - idle for n in (count, 10 * count))
            print(f"  {count} {name}: {few:,.0f} ms; {10 * count}: {many:,.0f} ms; {many / few:.1f} times")
