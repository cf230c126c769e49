"""`agent_call` over HTTP, to workers, absent agents and remote agents."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from handoff import errors
from tests.support.remote_agents import eventually
from tests.support.scripted_agent import ScriptedAgent, chunks, status, task

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PNG = {"raw": base64.b64encode(bytes(range(256))).decode(), "filename": "a.png", "media_type": "image/png"}


@pytest.fixture
def served(serve):
    return serve(allowed_outbound=("loopback",))


@pytest.fixture
def ana(served):
    return served.client("ana")


@pytest.fixture
def admin(served):
    return served.client("root", role="admin")


@pytest.fixture
def worker(served, admin):
    admin.agent_add("analyst")
    return served.client("bots", agent="analyst")


@pytest.fixture
def remote(served, admin):
    def start(answer, **fields):
        agent = served.enter_context(ScriptedAgent(answer)).start()
        admin.agent_add("remote", card_url=agent.url, **fields)
        return agent

    return start


def test_a_question_is_answered_in_its_conversation_and_the_next_message_is_a_new_task(database, ana, worker):
    with ThreadPoolExecutor() as pool:
        calling = pool.submit(ana.agent_call, "Analyst", "Count the cafés", data={"in": "Paris"}, wait=30)
        job = worker.claim(wait=30)
        worker.comment(job.handoff.code, "Counting")  # The call runs again, and must not send again.
        worker.ask(job.handoff.code, "Which year?")
        asked = calling.result()
        calling = pool.submit(ana.agent_call, "analyst", "2026", conversation=asked.conversation, wait=30)
        heard = worker.get(job.handoff.code, wait=30).messages[-1].text
        worker.complete(job.handoff.code, "Done", artifacts=[{"parts": ["There are 12."]}, {"parts": [PNG]}])
        done = calling.result()
    more = ana.agent_call(message="And bars?", conversation=asked.conversation, wait=0)

    assert [part.model_dump() for part in job.message.parts] == [{"text": "Count the cafés"}, {"data": {"in": "Paris"}}]
    assert (asked.state, asked.question, asked.answer, heard) == ("waiting", "Which year?", None, "2026")
    assert (done.handoff_id, done.answer) == (asked.handoff_id, "There are 12.\n\nDone")
    assert [part.model_dump() for part in done.files] == [PNG]
    assert (more.state, more.agent, more.conversation) == ("open", "analyst", done.conversation)
    assert len(ana.list().items) == 2


def test_a_repeat_joins_a_live_task_and_nothing_is_answered_by_guesswork(database, ana, worker):
    def call(message, **fields):
        return ana.agent_call("analyst", message, wait=0, **fields)

    first = call("Count")
    there = {"conversation": first.conversation}
    assert call("Count").handoff_id == first.handoff_id
    assert call("Count", idempotency_key="second").handoff_id != first.handoff_id
    code = worker.resume(first.handoff_id).code
    worker.ask(code, "Sure?")
    assert call("Count").question == call("Count", **there).question == "Sure?"
    there = {"conversation": call("Count").conversation}

    stray = call("Yes")
    assert (stray.state, code in stray.notices[0]) == ("open", True)
    assert call("Yes", **there).state == call("Yes", **there).state == "accepted"
    worker.ask(code, "Quite sure?")
    there = {"conversation": call("Count").conversation}
    assert call("Yes", **there, idempotency_key="k").state == "accepted"
    worker.ask(code, "Really?")
    assert call("Yes", **there, idempotency_key="k").question == "Really?"
    with pytest.raises(errors.KeyReused):
        call("No", **there, idempotency_key="k")
    assert call("Yes", conversation=call("Count").conversation).state == "accepted"
    assert [said.text for said in ana.get(code).messages if said.side == "sender"] == ["Count", "Yes", "Yes", "Yes"]

    worker.complete(code, {"count": 12})
    assert ana.agent_call(handoff_id=code).answer == {"count": 12}
    assert call("Count").handoff_id != first.handoff_id


def test_an_answer_lands_only_on_the_question_that_the_caller_saw(database, ana, worker):
    def call(message=None, **fields):
        return ana.agent_call("analyst", message, wait=0, **fields)

    sent = call("Tidy up")
    worker.ask(code := worker.claim().handoff.code, "Delete the drafts?")
    first = call(handoff_id=code)
    call("Yes", conversation=first.conversation)
    worker.ask(code, "And the backups?")
    for place in ({"conversation": first.conversation}, {"conversation": sent.conversation}, {"handoff_id": code}):
        for message in ("Yes", "Go ahead"):
            second = call(message, **place)
            assert (second.question, "not sent" in second.notices[0]) == ("And the backups?", True)
    call("No", conversation=second.conversation)
    worker.complete(code, "Tidied")

    assert call("No", conversation=second.conversation).answer == "Tidied"
    assert [said.text for said in ana.get(code).messages if said.side == "sender"] == ["Tidy up", "Yes", "No"]
    assert len(ana.list().items) == 1


def test_an_answer_that_comes_too_late_starts_no_task(ana, worker):
    ana.agent_call("analyst", "Tidy up", wait=0)
    worker.ask(code := worker.claim().handoff.code, "Delete the drafts?")
    asked = ana.agent_call(handoff_id=code)
    ana.cancel(code)
    late = ana.agent_call("analyst", "Yes", conversation=asked.conversation, wait=0)

    assert (late.handoff_id, late.state, "not sent" in late.notices[0]) == (asked.handoff_id, "cancelled", True)


def test_a_call_leaves_the_callers_own_work_alone_and_others_cannot_answer_for_it(served, worker):
    ana, ben = served.client("ana", agent="codex"), served.client("ben")
    held = ana.resume(ana.create(goal="Count the cafés").code)
    called = ana.agent_call("analyst", "Count the cafés", wait=0)
    worker.ask(worker.resume(called.handoff_id).code, "Which year?")

    assert ben.agent_call("analyst", "1999", conversation=called.conversation, wait=0).handoff_id != called.handoff_id
    with pytest.raises(errors.Forbidden):
        ben.agent_call(handoff_id=called.handoff_id, message="1999")
    with pytest.raises(errors.Forbidden):
        ben.agent_call(conversation=ana.agent_call(handoff_id=called.handoff_id).conversation, message="1999")
    assert (ana.get(held.code).state, ana.get(called.handoff_id).state) == ("accepted", "waiting")


def test_a_call_can_be_a_part_which_the_next_holder_finds_and_answers(served, ana, worker):
    whole, ben = ana.create(goal="Audit", constraints=["Touch no cash"]), served.client("ben")
    part = {"parent_handoff_id": whole.code, "priority": 5, "idempotency_key": "till", "wait": 0}
    with pytest.raises(errors.Forbidden, match="holder"):
        ana.agent_call("analyst", "Count the till", **part)
    first = ana.agent_call("analyst", "Count the till", lease=ana.resume(whole.code).lease, **part)
    ana.release(whole.code)
    job = worker.claim().handoff
    worker.ask(job.code, "Which till?")
    again = ben.agent_call("analyst", "Count the till", lease=ben.resume(whole.code).lease, **part)

    assert (job.parent_handoff_id, job.priority, job.constraints) == (whole.handoff_id, 5, ["Touch no cash"])
    assert (again.handoff_id, again.question) == (first.handoff_id, "Which till?")
    answered = ben.agent_call("analyst", "The left", conversation=again.conversation, wait=0)
    assert (answered.handoff_id, answered.state) == (first.handoff_id, "accepted")


def test_a_cursor_gives_each_piece_of_news_once(ana, worker):
    called = ana.agent_call("analyst", "Count", after=0)
    code = worker.resume(called.handoff_id).code
    worker.comment(code, "Reading")
    worker.attach(code, [{"artifact_id": "result", "parts": ["Twelve "], "last_chunk": False}])
    seen = ana.agent_call(handoff_id=code, after=called.cursor)
    worker.fail(code, "Out of paper")
    end = ana.agent_call(handoff_id=code, after=seen.cursor)

    assert [(news.text, news.artifact_id) for news in seen.news] == [("Reading", None), ("Twelve ", "result")]
    assert (end.news, end.state, end.reason, end.answer) == ([], "failed", "Out of paper", "Twelve ")


def test_work_that_is_held_up_says_why(ana, admin, worker):
    admin.agent_add("gated", workers=["bots"], approval=True)
    gated = ana.agent_call("gated", "Pay")
    absent = ana.agent_call("codex", "Review it")

    assert (gated.state, gated.awaits_approval, "approv" in gated.reason) == ("open", True, True)
    assert (absent.state, absent.reason.startswith("No worker")) == ("open", True)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"agent": "analist", "message": "Hi"}, errors.NotFound, 'Did you mean "analyst"'),
        ({"agent": "zzz", "message": "Hi"}, errors.NotFound, "These are: analyst\\."),
        ({"agent": "hiden", "message": "Hi"}, errors.NotFound, "These are: analyst\\."),
        ({"agent": "hidden", "message": "Hi"}, errors.Forbidden, "callers"),
        ({"agent": "analyst", "message": "Hi", "parent_handoff_id": "none"}, errors.NotFound, "parent_handoff_id"),
        ({"message": "Hi"}, errors.InvalidInput, "agent"),
        ({"agent": "analyst", "message": " "}, errors.InvalidInput, "message"),
        ({"agent": "analyst", "conversation": "none"}, errors.NotFound, "conversation"),
        ({"agent": "analyst", "files": ["report.pdf"]}, errors.InvalidInput, "files"),
        ({"agent": "analyst", "files": [{"filename": "a", "raw": "?"}]}, errors.InvalidInput, "base64"),
        ({"agent": "analyst", "message": "a" * 3_000_000}, errors.TooLarge, "max_attachment_bytes"),
    ],
)
def test_a_mistake_is_named_and_makes_nothing(ana, admin, worker, arguments, error, words):
    admin.agent_add("hidden", callers=["root"])
    with pytest.raises(error, match=words):
        ana.agent_call(**arguments)
    assert ana.list().items == []


@pytest.mark.parametrize("message", ['{"text": "2+2?"}', "  Indented\n" + "Long. " * 50_000], ids=["json", "long"])
def test_a_remote_agent_gets_the_parts_as_written(ana, remote, message):
    agent = remote(lambda call: [task("WORKING"), *chunks(["It is ", "4."]), status("COMPLETED", "Done.")])
    called = ana.agent_call("remote", message, data=[1], files=[PNG], wait=30)

    [sent] = agent.sent
    file = {"raw": PNG["raw"], "filename": "a.png", "mediaType": "image/png"}
    assert sent["message"]["parts"] == [{"text": message}, {"data": [1]}, file]
    assert "handoff_as_written" not in str(sent)
    assert called.answer == "It is 4.\n\nDone."


@pytest.mark.parametrize("secrets", ["pass", "mask"])
def test_a_secret_reaches_only_an_agent_that_may_have_it(served, ana, remote, secrets):
    def echo(call):
        return [task("WORKING"), *chunks([call["params"]["message"]["parts"][0]["text"]]), status("COMPLETED")]

    remote(echo, secrets=secrets)
    called = ana.agent_call("remote", f"Use {SECRET}", wait=30)

    assert (called.answer == f"Use {SECRET}") == (secrets == "pass")
    assert SECRET not in served.client("ben").get(called.handoff_id).model_dump_json()


def test_an_agent_that_is_down_is_named_as_the_reason(database, ana, remote):
    agent = remote(lambda call: task())
    agent.stop()
    called = ana.agent_call("remote", "Hello", wait=0)
    reason = eventually(lambda: ana.agent_call(handoff_id=called.handoff_id, wait=1).reason)
    assert reason.startswith("Delivery to remote failed")


@pytest.mark.parametrize(
    ("delivered", "last_words", "answer"),
    [
        ("4", "Checked 4 sources in 14 s", "4\n\nChecked 4 sources in 14 s"),
        ("4", "The count:\n4\n", "The count:\n4\n"),
        ("There are twelve cafés in Lyon.", "Done. There are twelve cafés in Lyon.", None),
    ],
)
def test_last_words_stand_for_an_artifact_only_if_they_repeat_it(ana, worker, delivered, last_words, answer):
    code = ana.agent_call("analyst", "Count", wait=0).handoff_id
    worker.complete(worker.resume(code).code, last_words, artifacts=[{"parts": [{"text": delivered}]}])
    assert ana.agent_call(handoff_id=code).answer == (answer or last_words)
