"""`python -m conformance.faults`: exits with 1 if a promise was broken."""

import argparse
import asyncio
import logging
from collections import Counter

from conformance.faults.checker import PROMISES, check
from conformance.faults.history import History
from conformance.faults.run import run

_DATABASES = ("sqlite", "postgresql", "pgbouncer")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.faults", description="Check that nothing is lost.")
    parser.add_argument("--database", choices=_DATABASES, help="by default, the first two in turn")
    parser.add_argument("--kills", type=int, default=200, help="how often the gateway is killed (200)")
    parser.add_argument("--seconds", type=float, help="stop the faults after this long, even with kills to go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plant", action="store_true", help="roll the store back once, to see the checker fail")
    asked = parser.parse_args()
    logging.disable()  # The SDKs log every broken connection.
    failed = False
    for database in [asked.database] if asked.database else _DATABASES[:2]:
        history = asyncio.run(run(database, asked.kills, asked.seed, plant=asked.plant, seconds=asked.seconds))
        print(f"{database}, seed {asked.seed}")
        failed |= _report(history)
    return int(failed)


def _report(history: History) -> bool:
    writes = Counter(call.door for call in history.calls if call.reply)
    figures = {
        **history.faults,
        "acknowledged writes": f"{writes.total()} ({', '.join(f'{door} {n}' for door, n in sorted(writes.items()))})",
        "calls repeated": sum(bool(call.failures) for call in history.calls),
        "races lost": sum(call.refusal == "already_accepted" for call in history.calls),
        "handoffs": len(history.stored),
        "posts delivered": len(set(history.posts)),
        "audit events": history.audits[0]["checked"],
    }
    if history.faults["gateway kills"] and not history.faults["full disks"]:
        figures["full disks"] = "left out, since `unshare` could not mount a tmpfs here"
    for name, figure in figures.items():
        print(f"  {name}: {figure}")
    broken = check(history)
    for promise in PROMISES:
        cases = broken.get(promise, [])
        print(f"  BROKEN {promise}: {len(cases)}" if cases else f"  held   {promise}", flush=True)
        for case in cases[:5]:
            print(f"         {case}")
    return bool(broken)


if __name__ == "__main__":
    raise SystemExit(main())
