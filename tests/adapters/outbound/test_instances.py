import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from starlette.responses import Response

from handoff.adapters.cli.commands.agents import _details
from tests.adapters.outbound.instance import remember
from tests.gateway.spans import recording
from tests.support.remote_agents import eventually
from tests.support.scripted_agent import outcome


@pytest.fixture
def processes():
    with ExitStack() as running:
        command, pipe = [sys.executable, "-m", "tests.adapters.outbound.instance"], subprocess.PIPE
        started = [running.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)) for _ in "ab"]
        yield [SimpleNamespace(url=each.stdout.readline().strip(), process=each) for each in started]


@pytest.fixture
def pair(remote):
    return [remote(remember).start() for _ in "ab"]


def serving(behind, instances, served=None):
    team = behind(instances[0], served, instances=[each.url for each in instances[1:]])
    eventually(lambda: all(each.last_contact_at for each in team.adam.http.agent_get("sdk").health))
    return team


def converse(sender, name):
    """Two tasks in one context, of which the first takes three turns. Returns the instance that had them."""
    task = sender.send(name)
    _, url = outcome(task)
    assert outcome(sender.send("more", taskId=task["id"])) == ("INPUT_REQUIRED", url)
    assert outcome(sender.send("finish", taskId=task["id"])) == ("COMPLETED", f"{url} {name} more finish")
    again = sender.send("finish", contextId=task["contextId"])
    assert outcome(again) == ("COMPLETED", f"{url} {name} more finish finish")
    return url


def one_at(sender, instance):
    return eventually(lambda: task if outcome(task := sender.send("hello"))[1] == instance.url else None)


def test_conversations_keep_to_their_instance_and_only_a_killed_ones_fail(behind, processes):
    team, (first, second) = serving(behind, processes), processes
    with ThreadPoolExecutor(8) as threads:
        shares = Counter(threads.map(lambda number: converse(team.ana, f"n{number}"), range(100)))
    assert min(shares[first.url], shares[second.url]) >= 20

    doomed, safe, ended = (one_at(team.ana, each) for each in (first, second, first))
    team.ana.send("finish", taskId=ended["id"])
    first.process.kill()
    first.process.wait()
    assert {converse(team.ana, f"n{number}") for number in range(6)} == {second.url}
    assert outcome(team.ana.send("finish", taskId=safe["id"]))[0] == "COMPLETED"
    for place in ({"taskId": doomed["id"]}, {"contextId": ended["contextId"]}):
        state, reason = outcome(team.ana.send("finish", **place))
        assert state == "FAILED"
        assert "cannot be reached. Only that instance (first) has this conversation" in reason
    afresh = team.ana.send("finish", contextId=ended["contextId"])
    assert outcome(afresh) == ("COMPLETED", f"{second.url} finish")

    shown = team.adam.http.agent_get("sdk")
    assert (shown.available, [each.available for each in shown.health]) == (True, [False, True])
    details = _details(SimpleNamespace(gateway_url="https://handoff.test"), shown)
    assert all(line in details for line in (f"{first.url}, failing: It", f"{second.url}, reachable", "1 of 2"))
    assert [each.card_url for each in team.ana.http.agent_get("sdk").health] == [None, None]


def test_work_that_was_not_taken_fails_over_unnoticed_and_shows_in_the_trace(database, serve, behind, pair):
    with recording() as spans:
        team = serving(behind, pair, serve(allowed_outbound=("loopback",)))
        pair[0].stop()
        while team.adam.http.agent_get("sdk").health[0].available:
            events = list(team.ana.stream("finish"))
            assert outcome(events[-1]["statusUpdate"]) == ("COMPLETED", f"{pair[1].url} finish")
            assert "failed" not in str(events)
    (failover,) = [span for span in spans() if span.name == "handoff.failover"]
    names = ("handoff.called_by", "gen_ai.agent.id", "handoff.failed_instance", "handoff.instance")
    other = team.adam.http.agent_get("sdk").health[1].id
    assert [failover.attributes[name] for name in names] == [f"ana-{team.id}", "sdk", "first", other]
    assert any(
        span.name == "invoke_agent sdk" and span.context.trace_id == failover.context.trace_id for span in spans()
    )


def test_work_that_may_have_arrived_goes_to_no_other_instance(behind, pair):
    team = serving(behind, pair)
    pair[0].intercept = lambda headers: Response(status_code=504)
    tasks = []
    while not tasks or outcome(tasks[-1])[0] == "COMPLETED":
        eventually(lambda: team.adam.http.agent_get("sdk").health[0].available)
        tasks.append(team.ana.send("finish"))
    assert outcome(tasks[-1])[0] == "FAILED"
    assert "HTTP 504" in outcome(tasks[-1])[1]
    assert len(pair[1].messages) == len(tasks) - 1


def test_with_every_instance_down_work_waits_for_any(behind, pair):
    team = serving(behind, pair)
    for each in pair:
        each.stop()
    sent = team.ana.send("finish", configuration={"returnImmediately": True})
    eventually(lambda: not team.adam.http.agent_get("sdk").available)
    pair[1].start()
    eventually(lambda: outcome(team.ana.get(sent)) == ("COMPLETED", f"{pair[1].url} finish"))


def test_a_removed_instance_gets_no_new_work_and_its_tasks_go_to_no_other(behind, pair):
    team = serving(behind, pair)
    finishing, stranded = (one_at(team.ana, pair[1]) for _ in "ab")
    team.adam.http.agent_add("sdk", instances=[])
    assert {converse(team.ana, "new") for _ in range(3)} == {pair[0].url}
    assert outcome(team.ana.send("finish", taskId=finishing["id"]))[0] == "COMPLETED"
    pair[1].stop()
    state, reason = outcome(team.ana.send("finish", taskId=stranded["id"]))
    assert (state, "was removed" in reason) == ("FAILED", True)
