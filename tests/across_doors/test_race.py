"""Many clients, in several processes and against two gateways on one store, reach for one handoff."""

import json
import subprocess
import sys
from collections import Counter

RACERS = """
import json, sys, threading
from concurrent.futures import ThreadPoolExecutor
from handoff import Client, HandoffError

clients = [Client(url, token) for url, token in json.loads(sys.argv[1])]
together = threading.Barrier(len(clients))

def race(client, code):
    together.wait()
    try:
        return client.resume(code).lease
    except HandoffError as refusal:
        return refusal.code

with ThreadPoolExecutor(len(clients)) as threads:
    print(len(list(threads.map(Client.whoami, clients))), flush=True)
    for line in sys.stdin:
        print(json.dumps(list(threads.map(race, clients, [line.strip()] * len(clients)))), flush=True)
"""


def test_of_fifty_clients_exactly_one_wins(database, spawn):
    one, other = spawn(), spawn()
    sender, shared = one.client("ana"), one.token("pool", "worker")
    entries = [
        [[(one, other)[n % 2].url, shared if n < 5 else one.token(f"racer-{group}-{n}")] for n in range(10)]
        for group in range(5)
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    groups = [
        one.enter_context(subprocess.Popen([sys.executable, "-c", RACERS, json.dumps(entry)], **pipes))
        for entry in entries
    ]
    assert sum(int(group.stdout.readline()) for group in groups) == 50

    for _ in range(5):
        code = sender.create(goal="Take me").code
        for group in groups:
            print(code, file=group.stdin, flush=True)
        outcomes = Counter(outcome for group in groups for outcome in json.loads(group.stdout.readline()))

        assert outcomes.pop("already_accepted") == 49
        (lease,) = outcomes
        assert [event.action for event in sender.audit(code).items].count("resume") == 1
        assert sender.complete(code, "Won", lease=lease).state == "completed"
