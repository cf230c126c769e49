"""A policy on a remote agent, as its A2A callers meet it."""

import json
import threading

from tests.support.remote_agents import eventually
from tests.support.scripted_agent import status, task

TOKEN = "ghp_Zq7Lm2Xv9Rt4Kb8Nw3Yc6Hd1Jf5Gs0Pa2Ue7"


def asks_once(call):
    if "taskId" not in call["params"]["message"]:
        return [task("INPUT_REQUIRED", "Which account?")]
    done = status("COMPLETED", "Paid")
    done["statusUpdate"]["metadata"] = {"usage": {"input_tokens": 12, "output_tokens": 3}}
    return [done]


def let_through(admin, task_id):
    shown = admin.approval_get(task_id)
    admin.approval_grant(task_id, shown.digest)
    return shown


def state_of(reply):
    return next(iter(reply.values()))["status"]["state"].removeprefix("TASK_STATE_")


def test_a_call_and_its_follow_up_each_wait_for_approval(behind, scripted):
    team = behind(agent := scripted(asks_once), approval=True, tasks="caller")
    ana, adam = team.ana, team.adam.http
    events = ana.stream(f"Pay with {TOKEN}", metadata={"urgent": True})
    first = next(events)
    assert (state_of(first), "approve" in first["task"]["status"]["message"]["parts"][0]["text"]) == ("SUBMITTED", True)
    task_id = first["task"]["id"]
    assert agent.sent == []
    assert "ghp_" not in let_through(adam, task_id).model_dump_json()
    assert state_of(list(events)[-1]) == "INPUT_REQUIRED"

    assert state_of({"task": ana.send("Savings", taskId=task_id)}) == "SUBMITTED"
    adam.approval_refuse(task_id, "Not that one")
    asked_again = ana.call("GetTask", id=task_id)
    assert (state_of({"task": asked_again}), "Not that one" in asked_again["metadata"]["reason"]) == (
        "INPUT_REQUIRED",
        True,
    )

    events = ana.stream(f"Current, {TOKEN}", taskId=task_id)
    assert state_of(next(events)) == "SUBMITTED"
    assert len(agent.sent) == 1
    assert "Current, [REDACTED" in json.dumps(let_through(adam, task_id).change)
    assert state_of(list(events)[-1]) == "COMPLETED"
    assert [each["message"]["parts"][0]["text"] for each in agent.sent] == [f"Pay with {TOKEN}", f"Current, {TOKEN}"]

    (usage,) = adam.agent_usage().items
    assert (usage.calls, usage.completed, usage.input_tokens, usage.output_tokens) == (1, 1, 12, 3)
    assert team.ben.http.list().items == []


def test_a_refused_call_is_rejected_with_the_reason_and_never_sent(behind, scripted):
    team = behind(agent := scripted(asks_once), approval=True)
    events = team.ana.stream("Pay")
    team.adam.http.approval_refuse(next(events)["task"]["id"], "No budget")
    last = list(events)[-1]
    assert (state_of(last), "No budget" in json.dumps(last), agent.sent) == ("REJECTED", True, [])


def test_a_sender_who_takes_the_work_back_cannot_edit_it_unseen(behind, scripted):
    team = behind(agent := scripted(asks_once), approval=True)
    ana = team.ana.http
    task_id = team.ana.send("Pay")["id"]
    let_through(team.adam.http, task_id)
    eventually(lambda: ana.get(task_id).state == "waiting")
    ana.resume(task_id, force=True)
    assert ana.update(task_id, goal="Pay twice").awaits_approval
    eventually(lambda: "CancelTask" in str(agent.calls))
    assert ana.release(task_id).awaits_approval
    let_through(team.adam.http, task_id)
    eventually(lambda: len(agent.sent) == 2)
    assert team.adam.http.agent_usage().items[0].calls == 2
    assert "twice" not in json.dumps(agent.sent)


def test_a_call_that_is_on_its_way_goes_on_when_approval_is_turned_on(behind, scripted):
    may_answer = threading.Event()
    team = behind(agent := scripted(lambda call: may_answer.wait(30) and [task("COMPLETED", "Paid")]))
    events = team.ana.stream("Pay")
    reading = threading.Thread(target=list, args=(events,))
    reading.start()
    eventually(lambda: agent.sent)
    team.adam.http.agent_add("sdk", approval=True)
    may_answer.set()
    reading.join()
    assert ([each.state for each in team.ana.http.list().items], len(agent.sent)) == (["completed"], 1)
