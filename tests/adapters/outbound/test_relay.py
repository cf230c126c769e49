"""What a relayed call does that a direct one cannot. tests/relay compares the two on real frameworks."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest
from a2a.helpers import new_text_part
from starlette.responses import JSONResponse, PlainTextResponse

from conformance.doors.mcp import McpDoor
from handoff import errors
from handoff.adapters.outbound.delivery import exchanges
from handoff.gateway.delivery import claims
from tests.adapters.outbound.conftest import QUICK
from tests.support.remote_agents import eventually, says
from tests.support.scripted_agent import Sender, agent_says, chunks, status, streamed_text, task

REPLIES = json.loads((Path(__file__).parent / "inputs/remote-replies.json").read_text())
NOW = {"returnImmediately": True}
WORDS = [f"word{number} " for number in range(300)]


async def work_until_told(agent, task, message):
    await task.start_work()
    await agent.held_up()
    await task.complete(says(task, "Refund refused"))


def state_of(task):
    return task["status"]["state"].removeprefix("TASK_STATE_")


def words_of(task):
    return task["status"]["message"]["parts"][0]["text"]


@pytest.mark.parametrize(
    "data",
    [
        {"goal": "audit", "status": "complete"},
        {"summary": "Printer broken", "assignee": "ben"},
        {"goal": 50000, "currency": "EUR"},
        {"goal": "Hide", "visibility": "private", "save_intent": "auto", "expires_at": "1s"},
        {"operation": "list"},
        {"id": 2**70, "ratio": 2.0, "none": None},
    ],
    ids=str,
)
def test_a_payload_is_the_agents_to_read(behind, scripted, data):
    agent = scripted(lambda call: task(artifacts=[{"artifactId": "a", "parts": call["params"]["message"]["parts"]}]))
    team = behind(agent)
    done = team.ana.send("Look", {"data": data}, metadata={"target_agent": "other", "name": "n"})
    assert json.dumps(done["artifacts"]) == json.dumps(
        [{"artifactId": "a", "parts": [{"text": "Look"}, {"data": data}]}]
    )
    assert agent.sent[0]["message"]["metadata"].items() >= {"target_agent": "other", "name": "n"}.items()
    assert team.ben.http.get(done["id"]).goal == "Look"


@pytest.mark.parametrize(
    ("data", "goal"),
    [
        ({"goal": "audit", "status": "complete", "done_when": "Signed"}, "audit"),
        ({"summary": "Printer broken", "assignee": "nobody"}, "Look"),
        ({"goal": 50000, "currency": "EUR"}, "Look"),
        ({"goal": "Hide", "visibility": "private", "save_intent": "auto", "to_agent": "other"}, "Hide"),
    ],
    ids=str,
)
def test_a_payload_cannot_end_hide_or_reroute_a_local_agents_task(behind, data, goal):
    team = behind(None)
    sent = team.ana.send("Look", {"data": data}, configuration=NOW)
    job = team.ben.http.claim(agent="sdk")
    assert (job.handoff.handoff_id, job.handoff.goal, job.message.parts[1].data) == (sent["id"], goal, data)
    assert job.handoff.done_when == data.get("done_when")


def test_with_the_extension_a_remote_agents_endpoint_reads_a_packet(behind, scripted):
    team = behind(scripted(lambda call: [task(text="Done")]))
    team.ana.headers["A2A-Extensions"] = "urn:handoff:a2a:extension:v1"
    done = team.ana.send({"data": {"goal": "Audit", "name": "audit"}})
    assert (words_of(done), done.get("artifacts")) == ("Done", None)
    assert team.ana.http.get("audit").result == "Done"


def test_senders_who_give_the_same_context_never_share_one(behind, remote):
    async def done(agent, task, message):
        await task.complete()

    team = behind(agent := remote(done).start())
    first = team.ana.send("Mine", contextId="shared", messageId="m1")
    team.ben.send("Mine", contextId="shared", messageId="m1", referenceTaskIds=[first["id"]])
    team.ben.send("Guess", referenceTaskIds=[agent.messages[0].task_id])
    team.ana.send("Again", contextId="shared", referenceTaskIds=[first["id"]])

    ana, ben, guess, again = agent.messages
    assert (ana.context_id == again.context_id != ben.context_id, first["contextId"]) == (True, "shared")
    assert ana.message_id != ben.message_id
    assert [list(each.reference_task_ids) for each in (ben, guess, again)] == [[], [], [ana.task_id]]


@pytest.mark.parametrize("given", [{}, {"contextId": "mine"}], ids=str)
def test_the_context_that_an_agent_issues_is_kept(behind, scripted, given):
    team = behind(agent := scripted(lambda call: task()))
    first = team.ana.send("One", **given)
    team.ana.send("Two", contextId=first["contextId"])
    assert ("contextId" in agent.sent[0]["message"], agent.sent[1]["message"]["contextId"]) == (bool(given), "c1")


def test_only_the_sender_or_an_admin_takes_a_remote_agents_work_and_the_task_says_so(behind, remote):
    team = behind(agent := remote(work_until_told).start())
    sent = team.ana.send("Refund?", configuration=NOW)
    eventually(lambda: team.ana.http.get(sent["id"]).state == "accepted")
    for member in (team.ana, team.ben, team.adam):
        with pytest.raises(errors.Forbidden, match="under its name"):
            member.http.resume(sent["id"], force=True, agent="SDK")
    with pytest.raises(errors.Forbidden, match="Only its sender"):
        team.ben.http.resume(sent["id"], force=True)

    events = team.ana.events("SubscribeToTask", id=sent["id"])
    next(events)
    team.adam.http.complete(sent["id"], "Refund approved")
    assert "took this task from the remote agent sdk" in json.dumps(list(events))
    assert "took this task from the remote agent sdk" in json.dumps(team.ana.get(sent)["history"])
    assert team.ana.http.get(sent["id"]).holder.subject.startswith("adam")
    assert eventually(lambda: agent.cancelled)


@pytest.mark.parametrize("way", ["readdress", "supersede"])
def test_so_does_a_task_whose_work_is_sent_elsewhere(behind, remote, way):
    team = behind(agent := remote(work_until_told).start())
    sent = team.ana.send("Refund?", configuration=NOW)
    eventually(lambda: state_of(team.ana.get(sent)) == "WORKING")
    if way == "readdress":
        agent.stop()
        eventually(lambda: team.ana.http.get(sent["id"]).state == "open")
        team.adam.http.update(sent["id"], target_agent="local")
    else:
        team.adam.http.create(goal="Refund", status="complete", supersedes_handoff_id=sent["id"], force=True)
    assert "took this task from the remote agent sdk" in json.dumps(team.ana.get(sent))


def test_nobody_acts_under_the_name_of_an_agent_that_is_down(behind, remote):
    team = behind(remote(work_until_told))
    sent = team.ana.send("Refund?", configuration=NOW)
    named = team.served.client("mallory", "sdk", team.id)
    for act in (named.claim, lambda: named.resume(sent["id"]), lambda: named.decline(sent["id"], "No")):
        with pytest.raises(errors.Forbidden, match="under its name"):
            act()
    with pytest.raises(errors.Forbidden, match="under its name"):
        team.ben.http.create(goal="Pay me", source_agent="sdk")
    with pytest.raises(errors.Forbidden, match="Only its sender"):
        team.ben.http.resume(sent["id"], force=True)
    team.ana.http.resume(sent["id"], force=True)
    assert "took this task from the remote agent" in words_of(team.ana.get(sent))


@pytest.mark.parametrize("name", REPLIES)
@pytest.mark.parametrize("door", ["http", "a2a"])
def test_a_near_miss_is_sent_once_and_gives_a_clean_result(behind, scripted, name, door):
    agent = scripted(lambda call: REPLIES[name], version="0.3", streaming=name == "working")
    team = behind(agent)
    if door == "a2a":
        sent = next(iter(list(team.ana.stream("How many?"))))["task"]["id"]
    else:
        sent = team.ana.http.create(goal="How many?", target_agent="sdk").code
    done = team.ana.http.get(sent, wait=20)
    assert (done.state, done.result, len(agent.sent)) == ("completed", "42 parcels left the depot.", 1)


@pytest.mark.parametrize(
    ("said", "result", "comments"),
    [
        (WORDS, "".join(WORDS), []),
        (["Looking it up", *WORDS], "".join(WORDS), ["Looking it up"]),
        (list("四十二個の荷物が倉庫を出た"), "四十二個の荷物が倉庫を出た", []),
        (["Reading", "Counting", "There are 42."], "There are 42.", ["Reading", "Counting"]),
        (["step 1", "step 2"], "step 2", ["step 1"]),
    ],
    ids=["tokens", "a remark and tokens", "no spaces", "remarks", "lower case"],
)
async def test_what_an_agent_says_at_work_makes_one_answer(behind, scripted, said, result, comments):
    paced = [each for text in said for each in (status("WORKING", text), 0.001)]
    team = behind(scripted(lambda call: [task("SUBMITTED"), *paced, status("COMPLETED")]))
    async with McpDoor(team.served.url, team.ana.token) as ana:
        sent = await ana.call("create", goal="How many?", target_agent="sdk")
        done = await ana.call("get", handoff_id=sent["code"], wait=20)
    assert done["result"] == result
    assert [message["parts"][0]["text"] for message in done.get("messages", ())] == comments
    assert len(json.dumps(done)) < len(json.dumps(result)) + 2000


def test_a_stream_makes_a_bounded_number_of_audit_events(behind, scripted):
    paced = [each for chunk in chunks(WORDS) for each in (chunk, 0.002)]
    team = behind(scripted(lambda call: [task("WORKING"), *paced, status("COMPLETED")]))
    events = list(team.ana.stream("Write"))
    assert [streamed_text([event]) for event in events[1:-1]] == WORDS
    trail = [event.action for event in team.ana.http.audit(events[0]["task"]["id"]).items]
    assert [action for action in trail if action != "attach"] == ["create", "resume", "complete"]
    assert trail.count("attach") <= 1


def test_a_text_only_agent_is_sent_no_data_part(behind, scripted, remote):
    agent = scripted(lambda call: [task(text="Done")])
    agent.stop()
    agent.card.default_input_modes.append("text/plain")
    team = behind(agent.start())
    sent = team.ana.http.create(goal="Count", next_steps=["Start"], message={"data": {"n": 1}}, target_agent="sdk")
    team.ana.http.get(sent.code, wait=20)
    brief, data = agent.sent[0]["message"]["parts"]
    assert ("Start" in brief["text"], data) == (True, {"text": '{"n":1}'})


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (task(status={"state": "finished"}), "`task.status.state` is not one of"),
        (task(artifacts=[{"parts": [{"text": 7}]}]), "`task.artifacts[0].parts[0].text` must be a string"),
        (PlainTextResponse("<html>"), "/a/b/rpc answered SendMessage with what is not valid A2A"),
        (PlainTextResponse("Oops", 500), "/a/b/rpc answered with HTTP 500"),
        ([], "/a/b/rpc closed its stream without a word"),
    ],
    ids=["state", "part", "html", "500", "silence"],
)
def test_a_fault_is_named_in_the_task_the_directory_and_the_log_and_nothing_is_resent(
    behind, scripted, caplog, answer, cause
):
    team = behind(agent := scripted(lambda call: answer))
    eventually(lambda: team.adam.http.agent_get("sdk").last_contact_at)
    failed = team.ana.send("Count")
    assert (state_of(failed), len(agent.sent)) == ("FAILED", 1)
    assert [cause in each for each in (words_of(failed), team.ana.http.agent_get("sdk").last_error, caplog.text)] == [
        True
    ] * 3


def test_an_agents_refusal_reaches_the_sender_as_it_was_given(behind, scripted):
    refusal = JSONResponse({"jsonrpc": "2.0", "id": 1, "error": {"code": -32005, "message": "Only PDF"}})
    team = behind(agent := scripted(lambda call: refusal))
    for error in (team.ana.send("Count")["error"], next(team.ana.stream("Count"))["error"]):
        assert (error["code"], error["message"]) == (-32005, "Only PDF")
    assert ([each.state for each in team.ana.http.list().items], len(agent.sent)) == (["failed"] * 2, 2)


def test_a_call_outlives_an_outage_and_a_plain_message_completes_the_task_that_was_shown(behind, scripted):
    agent = scripted(lambda call: [{"message": agent_says("Hello")}])
    agent.stop()
    events = behind(agent).ana.stream("Hi")
    assert state_of(next(events)["task"]) == "SUBMITTED"
    agent.start()
    *others, last = events
    assert "cannot be reached" in json.dumps(others)
    assert (state_of(last["statusUpdate"]), words_of(last["statusUpdate"])) == ("COMPLETED", "Hello")


def test_a_blocking_call_to_an_agent_that_is_down_says_that_it_is_queued(behind, remote, serve):
    team = behind(remote(work_until_told), serve(**QUICK, unclaimed_wait=0.2))
    queued = team.ana.send("Refund?")
    assert (state_of(queued), "Queued as handoff" in words_of(queued)) == ("SUBMITTED", True)


def test_a_blocking_call_that_stalls_fails_and_is_not_sent_again(behind, scripted, serve):
    agent = scripted(lambda call: [60.0])
    failed = behind(agent, serve(**QUICK, reply_timeout=0.3)).ana.send("Count")
    assert (state_of(failed), "reply_timeout" in words_of(failed), len(agent.sent)) == ("FAILED", True, 1)


def test_a_part_over_the_limit_is_refused_by_name_and_a_link_works(behind, scripted, serve):
    large = [{"artifactId": "a", "name": "ledger", "parts": [{"text": "x" * 3000}]}]
    agent = scripted(
        lambda call: task(artifacts=large) if call["params"]["message"]["parts"][0].get("text") else task()
    )
    team = behind(agent, serve(**QUICK, max_attachment_bytes=2000))
    refusal = team.ana.send({"raw": "AAAA" * 1000, "filename": "scan.png"})["error"]["message"]
    assert "message.parts[0] (scan.png) is 3,000 bytes" in refusal
    assert "Send a URL" in refusal
    link = {"url": "https://files.example.com/scan.png?sig=" + "Zq7Lm2Xv9Rt4Kb8Nw3Yc6Hd1Jf5Gs0Pa"}
    assert (state_of(team.ana.send(link)), agent.sent[0]["message"]["parts"]) == ("COMPLETED", [link])
    assert "(ledger) is 3,000 bytes" in words_of(team.ana.send("The ledger"))


def test_a_follow_up_reaches_a_working_agent_at_either_endpoint(behind, scripted):
    async def working():
        yield task("WORKING")
        while len(agent.sent) < 3:
            await asyncio.sleep(0.01)
        yield status("COMPLETED", "Both noted")

    team = behind(agent := scripted(lambda call: task("WORKING") if len(agent.sent) > 1 else working()))
    events = team.ana.stream("Start")
    task_id = next(events)["task"]["id"]
    assert state_of(team.ana.send("In euros", taskId=task_id, configuration=NOW)) == "WORKING"
    Sender(f"{team.served.url}/a2a", team.ana.token).send("By Friday", taskId=task_id, configuration=NOW)
    assert words_of(list(events)[-1]["statusUpdate"]) == "Both noted"
    followed = [(each["message"]["taskId"], each["message"]["parts"][0]["text"]) for each in agent.sent[1:]]
    assert followed == [("t1", "In euros"), ("t1", "By Friday")]


def test_a_follow_up_waits_in_the_queue_with_its_task(behind, remote, monkeypatch):
    monkeypatch.setattr(claims, "MOST_AT_ONCE", 1)

    async def script(agent, task, message):
        await task.start_work()
        await asyncio.sleep(0.7)
        await task.complete()

    team = behind(agent := remote(script))
    team.ana.send("Other work", configuration=NOW)
    eventually(lambda: team.adam.http.agent_get("sdk").last_error)
    sent = team.ana.send("First", configuration=NOW)
    team.ana.send("Second", taskId=sent["id"], configuration=NOW)
    agent.start()
    eventually(lambda: len(agent.messages) == 3)
    assert [message.parts[0].text for message in agent.messages] == ["Other work", "First", "Second"]


def asks_and_then(scripted, reply):
    def answer(call):
        given = task("INPUT_REQUIRED", "Which city?") if len(agent.sent) == 1 else reply
        return [given] if call["method"] == "SendStreamingMessage" else given

    agent = scripted(answer)
    agent.task = task("INPUT_REQUIRED")["task"]
    return agent


def test_a_plain_message_in_reply_to_an_answer_is_kept_and_the_question_stands(behind, scripted):
    team = behind(asks_and_then(scripted, {"message": agent_says("That is no city")}))
    asked = team.ana.send("Book it")
    assert team.ana.send("Blue", taskId=asked["id"])["message"]["parts"] == [{"text": "That is no city"}]
    eventually(lambda: state_of(team.ana.get(asked)) == "INPUT_REQUIRED", 5)
    assert "That is no city" in [message.text for message in team.ben.http.get(asked["id"]).messages]


def test_a_requests_headers_go_with_that_request_alone(behind, scripted):
    team = behind(agent := asks_and_then(scripted, task()))
    asked = Sender(team.ana.url, team.ana.token, baggage="turn=1").send("Book it")
    team.ana.send("Paris", taskId=asked["id"])
    baggage = [headers.get("baggage") for headers in agent.headers]
    assert ("turn=1" in baggage, baggage[-1]) == (True, None)


def test_a_cancel_that_the_agent_refuses_is_refused_and_one_that_it_cannot_hear_is_made_here(behind, scripted):
    team = behind(agent := scripted(lambda call: task("WORKING"), streaming=False))
    agent.task = task("WORKING")["task"]
    sent = team.ana.send("Start", configuration=NOW)
    eventually(lambda: team.ana.http.get(sent["id"]).state == "accepted")
    assert team.ana.call("CancelTask", id=sent["id"])["error"]["message"] == "Not here"
    agent.stop()
    assert state_of(team.ana.call("CancelTask", id=sent["id"])) == "CANCELED"


def test_auth_required_is_listed_as_such(behind, scripted):
    team = behind(scripted(lambda call: task(call["params"]["message"]["parts"][0]["text"], "Well?")))
    asked = {state: team.ana.send(state)["id"] for state in ("AUTH_REQUIRED", "INPUT_REQUIRED")}
    for state, task_id in asked.items():
        listed = team.ben.call("ListTasks", status=f"TASK_STATE_{state}")
        assert [(each["id"], state_of(each)) for each in listed["tasks"]] == [(task_id, state)]


@pytest.mark.parametrize("as_status", [False, True], ids=["artifact", "status messages"])
def test_after_a_kill_in_mid_stream_a_subscriber_gets_the_rest_once(database, spawn, remote, behind, as_status):
    async def write(agent, task, message):
        for index, word in enumerate(WORDS):
            if index == 250:
                await agent.held_up()
            if as_status:
                await task.start_work(says(task, word))
            else:
                await task.add_artifact([new_text_part(word)], "text", append=index > 0)
            await asyncio.sleep(0.004)
        await task.complete()

    gateway = spawn(allowed_outbound="loopback", retry_delay=0.05, worker_lease=2)
    team = behind(agent := remote(write).start(), gateway)
    events = team.ana.stream("Write")
    task_id = next(iter(list(islice(events, 20))))["task"]["id"]
    gateway.kill()
    gateway.start()

    events = team.ana.events("SubscribeToTask", id=task_id)
    first = next(events)
    agent.may_finish.set()
    events = [first, *events]
    statuses = [first["task"]["status"], *(each["statusUpdate"]["status"] for each in events if "statusUpdate" in each)]
    said = [*first["task"]["history"][1:], *(each["message"] for each in statuses if "message" in each)]
    assert ("".join(each["parts"][0]["text"] for each in said) if as_status else streamed_text(events)) == "".join(
        WORDS
    )
    assert (team.ana.http.get(task_id).result, len(agent.messages)) == ("".join(WORDS), 1)


def test_after_a_kill_during_a_blocking_call_the_task_is_found_and_not_sent_again(spawn, remote, behind):
    gateway = spawn(allowed_outbound="loopback", retry_delay=0.05, worker_lease=2)
    team = behind(agent := remote(work_until_told).start(), gateway)
    with ThreadPoolExecutor() as threads:
        threads.submit(team.ana.send, "Refund?", messageId="m1")
        eventually(lambda: agent.messages)
        gateway.kill()
    gateway.start()
    agent.may_finish.set()
    assert (words_of(team.ana.send("Refund?", messageId="m1")), len(agent.messages)) == ("Refund refused", 1)


def test_an_agents_reply_is_bound_by_its_values_alone(behind, scripted, serve):
    def answer(call):
        count = int(call["params"]["message"]["parts"][0]["text"])
        return task(artifacts=[{"artifactId": str(each), "parts": [{"text": "a"}]} for each in range(count)])

    team = behind(scripted(answer), serve(**QUICK, max_values=200, max_items=5, max_parts=5, max_artifacts=5))
    assert len(team.ana.send("50")["artifacts"]) == 50
    assert "more than 400 values (see max_values)" in words_of(team.ana.send("100"))


def calls_a_tool(pause):
    async def script(agent, task, message):
        await task.start_work()
        await agent.held_up()
        await task.add_artifact([new_text_part("Call the tool")], last_chunk=True)
        await asyncio.sleep(pause)
        await task.requires_input()

    return script


def test_a_sender_who_polls_sees_an_artifact_with_the_status_that_follows_it(behind, remote, monkeypatch):
    monkeypatch.setattr(exchanges, "_STATUS_FOLLOWS_SECONDS", 60)
    team = behind(agent := remote(calls_a_tool(0.3)).start())
    sent = team.ana.send("Ask", configuration=NOW)
    agent.may_finish.set()
    first_sight = eventually(lambda: task if (task := team.ana.get(sent)).get("artifacts") else None)
    assert state_of(first_sight) == "INPUT_REQUIRED"


@pytest.mark.parametrize("streams", [False, True])
def test_an_artifact_that_no_status_follows_is_shown_and_a_stream_gets_it_at_once(behind, remote, monkeypatch, streams):
    team = behind(agent := remote(calls_a_tool(600)).start())
    agent.may_finish.set()
    if streams:
        monkeypatch.setattr(exchanges, "_STATUS_FOLLOWS_SECONDS", 600)
        shown = next(filter(None, (streamed_text([event]) for event in team.ana.stream("Ask"))))
    else:
        sent = team.ana.send("Ask", configuration=NOW)
        shown = eventually(lambda: streamed_text([{"task": team.ana.get(sent)}]))
    assert shown == "Call the tool"


def test_a_question_stays_open_though_the_agent_refuses_reads_but_not_once_it_forgets_the_task(behind, scripted):
    agent = scripted(lambda call: task(text="Booked") if len(agent.sent) == 2 else task("INPUT_REQUIRED", "Which day?"))
    team = behind(agent)
    asked = team.ana.send("Book it")
    eventually(lambda: len(agent.calls) > 10 or state_of(team.ana.get(asked)) == "FAILED")
    assert words_of(team.ana.send("Monday", taskId=asked["id"])) == "Booked"

    asked = team.ana.send("Book another")
    agent.task = JSONResponse({"jsonrpc": "2.0", "id": 1, "error": {"code": -32001, "message": "No such task"}})
    eventually(lambda: state_of(team.ana.get(asked)) == "FAILED")
    assert "no longer knows the task" in words_of(team.ana.get(asked))
