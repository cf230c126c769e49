"""Runs the named parts of the benchmark, or all of them."""

import argparse
import os
import platform
import time

from conformance.benchmark import (
    a2a_rates,
    drafting,
    footprint,
    growth,
    hooks,
    lock,
    mcp_times,
    queue,
    recall,
    relay,
    replicas,
    scale,
    stalls,
    starting,
    streams,
    tracing,
)
from conformance.benchmark.report import Effort

PARTS = {
    "a2a": a2a_rates.run,
    "relay": relay.run,
    "queue": queue.run,
    "replicas": replicas.run,
    "lock": lock.run,
    "mcp": mcp_times.run,
    "streams": streams.run,
    "footprint": footprint.run,
    "hooks": hooks.run,
    "drafting": drafting.run,
    "recall": recall.run,
    "tracing": tracing.run,
    "starting": starting.run,
    "scale": scale.run,
    "stalls": stalls.run,
    "growth": growth.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=5, help="how often each contender is measured, in turn")
    parser.add_argument("--seconds", type=float, default=3, help="the length of one measurement under load")
    parser.add_argument("--chunks", type=int, default=2000, help="the length of the shorter relayed stream")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    if options.rounds < 1 or options.chunks < 1 or not options.seconds > 0:
        parser.error("--rounds, --seconds and --chunks must be above 0")
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    for name in options.parts or PARTS:
        began = time.monotonic()
        PARTS[name](Effort(options.rounds, options.seconds, options.chunks))
        print(f"\n({name} took {time.monotonic() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
