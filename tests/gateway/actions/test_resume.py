import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

RACERS = """
import json, sys, threading
from concurrent.futures import ThreadPoolExecutor
from handoff import Client
from handoff.gateway.base.errors import HandoffError

clients = [Client(url, token) for url, token in json.loads(input())]
together = threading.Barrier(len(clients))

def race(client, code):
    together.wait()
    try:
        return "won", client.resume(code).lease
    except HandoffError as error:
        return error.code, None

with ThreadPoolExecutor(len(clients)) as threads:
    list(threads.map(lambda client: client.whoami(), clients))
    print("ready", flush=True)
    for code in sys.stdin:
        print(json.dumps(list(threads.map(race, clients, [code.strip()] * len(clients)))), flush=True)
"""


def test_of_fifty_clients_racing_through_two_servers_exactly_one_wins(database, spawn):
    servers = [spawn(), spawn()]
    sender = servers[0].client("ana")
    tokens = [servers[0].token("fleet", "worker")] * 30 + [servers[0].token(f"rival{n}") for n in range(20)]
    entrants = [(servers[number % 2].url, token) for number, token in enumerate(tokens)]
    with ExitStack() as running:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        racers = [running.enter_context(subprocess.Popen([sys.executable, "-c", RACERS], **pipes)) for _ in range(5)]
        for number, racer in enumerate(racers):
            print(json.dumps(entrants[number::5]), file=racer.stdin, flush=True)
        assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 5

        for _ in range(3):
            sent = sender.create(goal="Only one of you")
            for racer in racers:
                print(sent.code, file=racer.stdin, flush=True)
            outcomes = [outcome for racer in racers for outcome in json.loads(racer.stdout.readline())]

            assert Counter(code for code, _ in outcomes) == {"won": 1, "already_accepted": 49}
            assert [event.action for event in sender.audit(handoff_id=sent.code).items].count("resume") == 1
            (lease,) = (lease for _, lease in outcomes if lease)
            assert sender.complete(sent.code, lease=lease).state == "completed"


ENGLISH = ("Move billing to the new ledger", "Rerun the backfill", "Rule {}: never touch this table. ", "It stalls. ")
CHINESE = ("把计费迁移到新的账本", "重新运行回填任务", "规则{}：不要修改这张表。", "任务在半夜停止了。")


@pytest.mark.parametrize(("goal", "step", "rule", "filler"), [ENGLISH, CHINESE], ids=["english", "chinese"])
async def test_a_200_kib_packet_resumes_within_each_budget(team, goal, step, rule, filler):
    kib = filler * (1024 // len(filler.encode()) + 1)
    packet = {
        "goal": goal,
        "next_steps": [step, *[kib] * 20],
        "constraints": [rule.format(number).strip() for number in range(40)],
        "summary": kib * 60,
        **{field: [kib] * 30 for field in ("facts", "decisions", "rejected", "notes")},
    }
    assert len(json.dumps(packet, ensure_ascii=False).encode()) > 200 * 1024
    sent = await team.ana.create(**packet)

    for budget in (200, 500, 2000):
        brief = (await team.ben.resume(sent, budget=budget, session_id="s")).brief
        assert len(brief.encode()) <= budget * 3
        assert goal in brief and step in brief and f"handoff get {sent.code}" in brief
        missing = sum(constraint not in brief for constraint in packet["constraints"])
        assert missing == 0 or f"{missing} of 40 constraints" in brief
    assert missing == 0
    assert (await team.ben.get(sent)).summary == packet["summary"]
