"""Secrets reach a conversation's two parties, and nobody else."""

import base64
import json
import os
import subprocess
from dataclasses import replace

import httpx
import pytest
from anyio.from_thread import start_blocking_portal

from handoff.gateway.admin.backup import load, save
from handoff.gateway.admin.rotation import rotate_key
from tests.adapters.outbound.conftest import QUICK
from tests.support.receivers import receiving
from tests.support.scripted_agent import agent_says, chunks, status, streamed_text, task
from tests.support.servers import HANDOFF, Served

KEY = "Zq7Lm2Xv9Rt4Kb8Nw3Yc6Hd1Jf5Gs0Pa2Ue7"
TOKEN = f"ghp_{KEY}"
LINK = f"https://files.example.com/a.pdf?X-Amz-Expires=60&X-Amz-Signature={KEY}"
FILE = {"raw": base64.b64encode(f"environment:\n  DB_PASSWORD: {KEY}\n".encode()).decode(), "filename": "compose.yaml"}
PLAIN_TOKEN = "lighthousekeeper"
NOW = {"returnImmediately": True}


def pieces_of(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def traces_in(seen):
    """Any eight characters of the key in a row, also inside a file."""
    text = seen if isinstance(seen, str) else json.dumps(seen, default=str)
    found = [KEY[at : at + 8] for at in range(len(KEY) - 7) if KEY[at : at + 8] in text]
    return found + [each for each in (FILE["raw"][36:60], PLAIN_TOKEN) if each in text]


def leaky(call):
    """Asks for authorization, and then says a secret in every place that there is."""
    if "taskId" not in call["params"]["message"]:
        return [task("AUTH_REQUIRED", f"Sign in at {LINK}", metadata={"api_key": KEY})]
    file_chunks = [{"raw": base64.b64encode(each.encode()).decode()} for each in pieces_of(f"key {TOKEN}", 9)]
    events = [
        *(status("WORKING", piece) for piece in pieces_of(f"Using {TOKEN} and {PLAIN_TOKEN} now", 5)),
        *chunks(pieces_of(f"Log in with {TOKEN} or {PLAIN_TOKEN}.", 5)),
        *chunks([FILE], "file"),
        *chunks([{"url": LINK}, {"data": {"password": KEY}}], "more"),
        *chunks(file_chunks, "split file"),
    ]
    return [*(each for event in events for each in (event, 0.02)), status("COMPLETED", f"Your key is {TOKEN}")]


def test_a_secret_reaches_both_parties_and_nobody_else(database, spawn, behind, scripted, settings, tmp_path):
    served = spawn(allowed_outbound="loopback", environment={"OTEL_TRACES_EXPORTER": "console"})
    team = behind(agent := scripted(leaky), served)
    ana, ben, adam = team.ana, team.ben, team.adam
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(receiving()) as receiver:
        adam.http.webhook_add(receiver.url, project_id=team.id)
        parts = [{"text": f"Deploy with {TOKEN}"}, {"url": LINK}, FILE]
        (asked,) = ana.stream(*parts, metadata={"token": KEY})
        task_id = asked["task"]["id"]
        for member in (ana, ben):
            member.call("CreateTaskPushNotificationConfig", taskId=task_id, url=receiver.url)
        watching = ben.events("SubscribeToTask", id=task_id)
        watched = [next(watching)]
        events = list(ana.stream(PLAIN_TOKEN, taskId=task_id))
        watched += watching
        posted = []
        while str(posted).count("TASK_STATE_COMPLETED") < 2:
            posted.append(portal.call(receiver.next).body)

    assert [each["message"]["parts"] for each in agent.sent] == [parts, [{"text": PLAIN_TOKEN}]]
    assert LINK in json.dumps(asked)
    assert streamed_text(events) == f"Log in with {TOKEN} or {PLAIN_TOKEN}."
    assert ana.get(asked["task"])["artifacts"][1]["parts"] == [FILE]
    assert ana.http.get(task_id).result == f"Your key is {TOKEN}"
    assert ben.http.get(task_id).result == "Your key is [REDACTED:github_token]"

    link = httpx.get(ana.http.share(task_id).url)
    save(settings, tmp_path / "export", encrypted=False)
    seen = {
        "stream": [watched, streamed_text(watched)],
        "task": [ben.get(asked["task"]), adam.get(asked["task"]), ben.call("ListTasks", includeArtifacts=True)],
        "get": [member.http.get(task_id).model_dump() for member in (ben, adam)],
        "brief": ana.http.peek(task_id).brief,
        "link": link.text,
        "push and webhook": str(posted),
        "log and spans": (served.stop(), served.log),
        "export": (tmp_path / "export").read_text(),
    }
    if database:
        seen["columns"] = subprocess.run(["pg_dump", database], capture_output=True, text=True, check=True).stdout
    assert "invoke_agent sdk" in served.log
    assert {place: traces_in(each) for place, each in seen.items()} == {place: [] for place in seen}


def test_the_check_for_traces_can_fail():
    assert [bool(traces_in(each)) for each in (TOKEN[:14], [FILE], PLAIN_TOKEN, "ghp_")] == [True, True, True, False]


def echo(call):
    reply = task(artifacts=[{"artifactId": "a", "parts": call["params"]["message"]["parts"]}])
    return [reply] if call["method"] == "SendStreamingMessage" else reply


def as_ben_sees(team, task_id):
    return [team.ben.http.get(task_id).model_dump(), team.ben.call("GetTask", id=task_id)]


PEM = ["-----BEGIN PRIVATE KEY-----\n", *[f"{KEY}{KEY[:28]}\n"] * 2, "-----END PRIVATE KEY-----\n"]
IN_PARTS = agent_says("") | {"parts": [{"text": piece} for piece in pieces_of(f"Use {TOKEN} now", 12)]}
SPLITS = {
    "parts of a question": [{"statusUpdate": {"status": {"state": "TASK_STATE_FAILED", "message": IN_PARTS}}}],
    "remarks with a pause": [status("WORKING", "Your key is ghp_"), 0.8, status("WORKING", KEY)],
    "remarks around a chunk": [status("WORKING", "Your key is ghp_"), *chunks(["x "]), 0.1, status("WORKING", KEY)],
    "a remark and the last words": [status("WORKING", f"Your key is {TOKEN[:12]}"), status("COMPLETED", TOKEN[12:])],
    "lines of a key": [each for line in PEM for each in (status("WORKING", line), 0.6)],
    "a name and its value": [
        each for chunk in chunks(["password", ": ", *pieces_of(KEY, 4)]) for each in (chunk, 0.05)
    ],
    "artifacts": [chunks([piece], f"a{index}")[0] for index, piece in enumerate(pieces_of(TOKEN, 12))],
    "replacements": [chunks([piece])[0] for piece in pieces_of(TOKEN, 12)],
}


@pytest.mark.parametrize("split", SPLITS)
def test_others_get_no_secret_however_the_agent_splits_it(behind, scripted, split):
    team = behind(scripted(lambda call: [task("WORKING"), 0.3, *SPLITS[split], status("COMPLETED")]))
    events = team.ana.stream("Go")
    task_id = next(events)["task"]["id"]
    watched = list(team.ben.events("SubscribeToTask", id=task_id))
    assert KEY[12:16] in json.dumps(list(events))
    assert traces_in([watched, streamed_text(watched), as_ben_sees(team, task_id)]) == []


def test_nor_one_that_spans_the_senders_parts_and_the_words_after_a_secret_stay(behind, scripted):
    team = behind(agent := scripted(lambda call: task()))
    assert traces_in(as_ben_sees(team, team.ana.send(TOKEN[:10], TOKEN[10:])["id"])) == []
    assert agent.sent[0]["message"]["parts"] == [{"text": TOKEN[:10]}, {"text": TOKEN[10:]}]
    assert team.ben.http.get(team.ana.send(TOKEN, "Deploy")["id"]).summary == "[REDACTED:github_token]\nDeploy"


def asks_for_a_token(scripted, then):
    def answer(call):
        reply = task("AUTH_REQUIRED", "Sign in") if len(agent.sent) == 1 else then(call["params"]["message"])
        return [reply] if call["method"] == "SendStreamingMessage" else reply

    agent = scripted(answer)
    agent.task = task("AUTH_REQUIRED")["task"]
    return agent


def test_an_admins_token_is_for_the_agent_and_not_for_the_sender(behind, scripted):
    team = behind(agent := asks_for_a_token(scripted, lambda message: task(history=[message])))
    asked = team.ana.send("Go")
    team.adam.http.answer(asked["id"], TOKEN)
    done = team.ana.http.get(asked["id"], wait=20)
    assert (done.state, agent.sent[1]["message"]["parts"]) == ("completed", [{"text": TOKEN}])
    assert traces_in([done.model_dump(), team.ana.get(asked)]) == []


@pytest.mark.parametrize(
    ("token", "in_metadata", "repeated"),
    [
        (PLAIN_TOKEN, True, {"text": f"Accepted {PLAIN_TOKEN}"}),
        ("493817", False, {"text": "Accepted 493817"}),
        (PLAIN_TOKEN, False, {"data": {PLAIN_TOKEN: "accepted"}}),
        (PLAIN_TOKEN, False, {"raw": base64.b64encode(PLAIN_TOKEN.encode()).decode()}),
    ],
    ids=["metadata", "one-time code", "key", "file"],
)
def test_an_authorization_is_hidden_wherever_the_agent_repeats_it(behind, scripted, token, in_metadata, repeated):
    artifacts = [{"artifactId": "a", "parts": [repeated]}]
    team = behind(asks_for_a_token(scripted, lambda message: task(artifacts=artifacts)))
    task_id = team.ana.send("Go")["id"]
    done = team.ana.send("Here" if in_metadata else token, taskId=task_id, metadata={"grant": in_metadata and token})
    assert done["artifacts"] == artifacts
    assert repeated.get("raw", token) not in json.dumps(as_ben_sees(team, task_id), default=str)


@pytest.mark.parametrize("secrets", ["pass", "mask"])
def test_a_file_in_any_spelling_of_base64_passes_and_a_broken_one_is_named(behind, scripted, secrets):
    def answer(call):
        return task(artifacts=[{"artifactId": "a", "parts": [{"raw": call["params"]["message"]["parts"][0]["text"]}]}])

    team = behind(scripted(answer), secrets=secrets)
    assert [team.ana.send(raw)["artifacts"][0]["parts"] for raw in ("YQ", "-_-_")] == [
        [{"raw": "YQ"}],
        [{"raw": "-_-_"}],
    ]
    assert "`task.artifacts[0].parts[0].raw` is not base64" in json.dumps(team.ana.send("a")["status"])


def test_a_search_does_not_find_a_secret(behind, scripted):
    team = behind(scripted(echo))
    team.ana.send(f"Deploy with {TOKEN}")
    assert [len(team.ana.http.search(query).items) for query in ("deploy", KEY)] == [1, 0]


def test_only_the_senders_own_retry_has_the_secret(behind, scripted):
    team = behind(agent := scripted(echo))
    first = team.ana.send(f"Deploy with {TOKEN}")
    again = team.ana.http.get(team.ana.http.retry(first["id"]).code, wait=20)
    assert again.result == f"Deploy with {TOKEN}"
    theirs = team.ben.http.get(team.ben.http.retry(first["id"]).code, wait=20)
    assert theirs.result == "Deploy with [REDACTED:github_token]"
    assert traces_in([team.ben.http.get(again.code).model_dump(), agent.sent[2]]) == []


def test_whoever_takes_the_work_over_gets_no_secret_and_nor_does_another_agent(behind, remote, scripted):
    team = behind(remote(None))
    sent = team.ana.send(f"Deploy with {TOKEN}", configuration=NOW)
    taken = team.adam.http.resume(sent["id"], force=True)
    seen = [taken.brief, team.adam.http.get(sent["id"]).model_dump(), team.adam.get(sent)]
    team.adam.http.agent_add("other", card_url=(other := scripted(echo)).url)
    team.adam.http.release(sent["id"], target_agent="other")
    assert team.ana.http.get(sent["id"], wait=20).state == "completed"
    assert (traces_in([seen, other.sent]), len(other.sent)) == ([], 1)


def test_a_token_that_is_typed_at_the_command_line_reaches_the_agent(behind, scripted, tmp_path):
    agent = scripted(lambda call: [task("AUTH_REQUIRED") if len(agent.sent) == 1 else task(text="In")])
    team = behind(agent)
    code = team.ana.http.get(team.ana.http.create(goal="Sign in", target_agent="sdk").code, wait=20).code
    variables = os.environ | {"HANDOFF_URL": team.served.url, "HANDOFF_TOKEN": team.ana.token}
    subprocess.run([*HANDOFF, "answer", code, TOKEN], env=variables, cwd=tmp_path, check=True, capture_output=True)
    done = team.ben.http.get(code, wait=20)
    assert (done.result, done.messages[-1].text) == ("In", "[REDACTED:authorization]")
    assert agent.sent[1]["message"]["parts"] == [{"text": TOKEN}]


def test_with_mask_both_parties_get_the_masked_form_and_a_notice(behind, scripted):
    said = chunks(pieces_of(f"Use {TOKEN} now", 30))
    agent = scripted(lambda call: [task("WORKING"), *said, *chunks([FILE], "file"), status("COMPLETED")])
    team = behind(agent, secrets="mask")
    events = list(team.ana.stream(f"Deploy with {TOKEN}", FILE, metadata={"api_key": KEY}))
    done = team.ana.get(events[0]["task"])
    assert traces_in([agent.sent, events, done, team.ana.http.get(done["id"]).model_dump()]) == []
    assert streamed_text(events) == "Use [REDACTED:github_token] now"
    assert b"DB_PASSWORD: [REDACTED:password]" in base64.b64decode(done["artifacts"][1]["parts"][0]["raw"])
    for notices in (done["metadata"]["notices"], events[-1]["statusUpdate"]["metadata"]["notices"]):
        assert ["what you sent" in notices[0], "the agent's reply" in notices[1]] == [True, True]


def test_work_that_queued_is_masked_if_the_setting_has_changed_since(behind, scripted):
    (agent := scripted(echo)).stop()
    team = behind(agent)
    sent = team.ana.send(f"Deploy with {TOKEN}", configuration=NOW)
    team.adam.http.agent_add("sdk", secrets="mask")
    agent.start()
    assert team.ana.http.get(sent["id"], wait=20).state == "completed"
    assert traces_in(agent.sent) == []


@pytest.mark.parametrize("ending", ["a day", "delete"])
def test_the_originals_are_erased(database, serve, behind, scripted, clock, settings, tmp_path, ending):
    team = behind(scripted(echo), serve(**QUICK))
    done = team.ana.send(f"Deploy with {TOKEN}")
    clock.advance(hours=23)
    assert TOKEN in json.dumps(team.ana.get(done))
    if ending == "delete":
        team.ana.http.delete(done["id"])
    else:
        clock.advance(hours=2)
        masked = [{"artifactId": "a", "parts": [{"text": "Deploy with [REDACTED:github_token]"}]}]
        assert team.ana.get(done)["artifacts"] == masked
    counts = save(settings, tmp_path / "export", encrypted=False)
    assert (counts["conversation_entries"], '"original":"' in (tmp_path / "export").read_text()) == (0, False)


def test_the_originals_outlive_a_change_of_key_and_a_restore(serve, behind, scripted, clock, settings, tmp_path):
    team = behind(scripted(echo), served := serve(**QUICK))
    done = team.ana.send(f"Deploy with {TOKEN}")
    served.close()
    rotate_key(settings)
    save(settings, tmp_path / "backup", encrypted=True)
    restored = replace(settings, home=tmp_path / "restored")
    load(restored, tmp_path / "backup", settings.home / "key")
    with Served(restored, clock) as again:
        team.ana.url = team.ana.url.replace(served.url, again.url)
        assert team.ana.get(done)["artifacts"] == done["artifacts"]
    assert TOKEN in json.dumps(done)
