from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from conformance.benchmark.processes import free_port


def work(coder, stopping):
    """Asks before it fixes anything; does the rest at once."""
    while not stopping.wait(0.05):
        for item in coder.list().items:
            if item.state == "open":
                coder.resume(item.handoff_id)
                if "Fix" in item.goal:
                    coder.ask(item.handoff_id, "Which branch?")
                else:
                    coder.complete(item.handoff_id, f"Done: {item.goal}")
            elif item.state == "accepted":
                coder.complete(item.handoff_id, f"Fixed on {coder.get(item.handoff_id).messages[-1].text}")


@pytest.fixture
def staffed(serve):
    """Starts a gateway at which a coder takes every handoff."""
    stopping, shifts = Event(), []

    def start(grpc=False):
        served = serve(grpc_port=free_port() if grpc else 0)
        shifts.append(threads.submit(work, served.client("ben", agent="coder"), stopping))
        return served

    with ThreadPoolExecutor() as threads:
        yield start
        stopping.set()
    for shift in shifts:
        shift.result()
