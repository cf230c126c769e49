"""A worker fans work out and is killed. Its successor finishes, and MLflow shows one tree."""

import os
import subprocess
import sys
import threading
from collections import Counter

from handoff import Worker
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import Spawned

LEAD = """
import os
from handoff import Client, Worker

def lead(job):
    agents = ["left", "right", "far"]
    parts = [job.delegate(f"Square {n}", target_agent=agents[n % 3]) for n in range(20)]
    return sum(int(part.result) for part in job.gather(parts))

Worker(Client(os.environ["URL"], os.environ["TOKEN"]), lead, lease_seconds=2).run()
"""


def test_each_part_is_done_once_and_the_trace_is_one_tree(mlflow, tmp_path):
    done, may_finish = Counter(), threading.Event()

    def square(text):
        number = int(text.split()[1])
        done[number] += 1
        return str(number * number)

    def near(job):
        assert job.handoff.constraints == ["Whole numbers only"]
        if job.text == "Square 19":
            may_finish.wait(120)
        return square(job.text)

    async def far(agent, task, message):
        assert "Whole numbers only" in message.parts[1].text
        await task.complete(says(task, square(message.parts[0].text)))

    variables = mlflow.exporting | {"OTEL_BSP_SCHEDULE_DELAY": "200"}
    with Spawned(tmp_path, environment=variables, allowed_outbound="loopback") as gateway:
        ana = gateway.client("ana", "planner")
        gateway.client("adam", role="admin").agent_add(
            "far", card_url=gateway.enter_context(RemoteAgent(far).start()).url
        )
        for name in ("left", "right"):
            gateway.enter_context(Worker(gateway.client("pool", name), near, concurrency=2))

        def start_lead(subject):
            place = {"URL": gateway.url, "TOKEN": gateway.token(subject, "lead")}
            process = subprocess.Popen([sys.executable, "-c", LEAD], env=os.environ | place)
            gateway.callback(process.wait)
            gateway.callback(process.kill)
            return process

        work = ana.create(goal="Sum the squares", target_agent="lead", constraints=["Whole numbers only"])
        first = start_lead("first")
        eventually(lambda: len(done) == 19, 120)
        first.kill()
        eventually(lambda: ana.get(work.code).state == "open")
        assert "19 completed, 1 accepted" in ana.peek(work.code).brief
        start_lead("second")
        eventually(lambda: ana.get(work.code).state == "accepted", 120)
        may_finish.set()

        finished = ana.get(work.code, wait=120)
        assert (finished.result, finished.holder.subject, len(finished.parts)) == (2470, "second", 20)
        assert done == Counter(range(20))
        nodes = ana.trace(work.code).nodes
        assert Counter(node.is_part for node in nodes) == {None: 1, True: 20}
        (trace_id,) = {node.handoff.trace_id for node in nodes}

        def held():
            return [span for span in mlflow.spans(trace_id) if span.name.startswith("invoke_agent")]

        eventually(lambda: len(held()) == 22, 120)
    spans = {span.id: span for span in mlflow.spans(trace_id)}

    def ancestry(span):
        return [*(ancestry(spans[span.parent]) if span.parent else []), span.name]

    assert Counter(span.attributes["gen_ai.agent.id"] for span in held()) == {
        "lead": 2,
        "left": 7,
        "right": 7,
        "far": 6,
    }
    assert [span.attributes["gen_ai.agent.id"] for span in spans.values() if not span.parent] == ["planner"]
    for span in held():
        if span.name != "invoke_agent lead":
            assert ancestry(span) == ["handoff.create", "invoke_agent lead", "handoff.create", span.name]
