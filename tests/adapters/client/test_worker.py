import queue
import threading
import time
from dataclasses import replace

import pytest

from handoff import Client, Worker, errors
from handoff.adapters.client import batches, worker
from handoff.adapters.client.program import Program
from handoff.adapters.http import server
from tests.support.scripted_agent import Sender, streamed_text
from tests.support.servers import Served
from tests.test_docs import examples


@pytest.fixture
def ana(served):
    return served.client("ana")


@pytest.fixture
def bot(served):
    return served.client("ben", agent="bot")


def send(client, goal="Job"):
    return client.create(goal=goal, target_agent="bot").code


async def later(job):
    return {"count": 2}


async def trickle(job):
    for piece in ("一二", "thr", "ee fo", "ur"):
        yield piece


@pytest.mark.parametrize(
    ("function", "ending"),
    [
        (later, ("completed", {"count": 2}, None)),
        (trickle, ("completed", "一二three four", None)),
        (lambda job: job.decline("Not my field"), ("declined", None, "Not my field")),
        (lambda job: 1 / 0, ("failed", None, "ZeroDivisionError: division by zero")),
    ],
)
def test_what_a_function_does_is_the_outcome(ana, bot, function, ending):
    code = send(ana)
    Worker(bot, function).run(until_idle=True)
    seen = ana.get(code)
    assert (seen.state, seen.result, seen.reason) == ending


def test_the_manuals_agent_asks_and_delivers(served, ana, monkeypatch):
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("ben"))
    names = {"__name__": "example"}
    exec(examples("docs/guides/run-workers.md", "python")[0], names)

    with names["client"], names["worker"]:
        code = ana.create(goal="Ada", target_agent="greeter").code
        assert ana.get(code, wait=30).question == "In which language?"
        ana.answer(code, "French")
        assert ana.get(code, wait=30).result == "Bonjour, Ada!"


def test_a_job_that_is_passed_on_ends_with_its_successors_result(ana, bot):
    def relay(job):
        return "Checked" if job.text == "Check" else job.pass_on(goal="Check", target_agent="bot")

    code = send(ana)
    Worker(bot, relay).run(until_idle=True)
    first = ana.get(code)
    assert (first.state, ana.get(first.latest.code).result) == ("superseded", "Checked")


def test_a_lease_is_renewed_while_the_function_runs(ana, bot):
    code = send(ana)
    Worker(bot, lambda job: job.stopped.wait(2.5), lease_seconds=2).run(until_idle=True)
    assert ana.get(code).state == "completed"
    assert "lapse" not in [event.action for event in ana.audit(code).items]


@pytest.mark.parametrize("ending", ["cancelled", "accepted", "open"])
def test_a_job_hears_of_a_cancel_a_takeover_or_a_stop_and_delivers_nothing(ana, bot, ending):
    code, jobs = send(ana), queue.Queue()

    def wait(job):
        jobs.put(job)
        return job.stopped.wait(30)

    with Worker(bot, wait):
        job = jobs.get(timeout=30)
        if ending != "open":
            ana.cancel(code) if ending == "cancelled" else ana.resume(code, force=True)
            assert job.stopped.wait(10)
    assert (ana.get(code).state, ana.get(code).result) == (ending, None)


def test_jobs_run_side_by_side(ana, bot):
    codes, together = [send(ana) for _ in range(3)], threading.Barrier(3)
    Worker(bot, lambda job: together.wait(20), concurrency=3).run(until_idle=True)
    assert {ana.get(code).result for code in codes} == {0, 1, 2}


def test_a_worker_outlasts_a_restart_of_its_gateway(settings, clock):
    begun, gateway_is_down = threading.Event(), threading.Event()

    def slowly(job):
        begun.set()
        gateway_is_down.wait(30)
        return job.text

    first = Served(settings, clock)
    with Client(first.url, first.token("ana"), agent="bot") as client, Worker(client, slowly):
        with first:
            before = send(client, "Before")
            assert begun.wait(30)
        gateway_is_down.set()
        with Served(replace(settings, port=int(first.url.rpartition(":")[2])), clock) as second:
            ana = second.client("ana")
            assert [ana.get(code, wait=30).result for code in (before, send(ana, "After"))] == ["Before", "After"]


def test_a_worker_that_may_not_claim_says_so(served):
    with pytest.raises(errors.Forbidden):
        Worker(served.client("rita", agent="bot", role="reader"), print).run()


def test_a_command_that_cannot_start_stops_the_worker_and_fails_nothing(ana, bot, tmp_path):
    script = tmp_path / "no-shebang"
    script.write_text("echo hello")
    script.chmod(0o700)
    codes = [send(ana), send(ana)]
    with pytest.raises(errors.Misconfigured, match="cannot be started"):
        Worker(bot, Program([str(script)], "text", None, 1000)).run(until_idle=True)
    assert [ana.get(code).state for code in codes] == ["open", "open"]


def test_output_in_another_encoding_arrives_unchanged_as_a_file(ana, bot):
    code = send(ana)
    Worker(bot, Program(["printf", r"caf\351"], "text", None, 1000)).run(until_idle=True)
    assert ana.get(code).artifacts[0].parts[0].raw == "Y2Fm6Q=="


def test_a_long_stream_commits_in_groups_and_is_sent_on_piece_by_piece(served, ana, bot):
    words = [f"word{number} " for number in range(2000)]

    def write(job):
        yield from words[:1000]
        job.comment("Halfway")
        yield from words[1000:]

    code = send(ana)
    events = Sender(f"{served.url}/a2a", served.token("ana")).events("SubscribeToTask", id=code)
    next(events)
    Worker(bot, write).run(until_idle=True)

    seen = [streamed_text([event]) or "Halfway" * ("Halfway" in str(event)) for event in events]
    assert [each for each in seen if each] == [*words[:1000], "Halfway", *words[1000:]]
    trail = [event.action for event in ana.audit(code).items if event.to_state]
    assert trail == ["create", "resume", "attach", "comment", "complete"]
    assert 0 < len(ana.audit(code, action="stream").items) < 100


def test_what_was_yielded_before_an_error_is_delivered(ana, bot):
    def write(job):
        yield "So far "
        raise ValueError("Stuck")

    code = send(ana)
    Worker(bot, write).run(until_idle=True)
    assert (ana.get(code).result, ana.get(code).reason) == ("So far ", "ValueError: Stuck")


class Watched:
    """Notes each call that a worker makes. `after` runs once the gateway has answered."""

    def __init__(self, client, after=lambda name, arguments: None):
        self._client, self._after, self.calls = client, after, []

    def call(self, operation, arguments):
        self.calls.append(operation.name)
        reply = self._client.call(operation, arguments)
        self._after(operation.name, arguments)
        return reply


@pytest.fixture
def unhurried(monkeypatch):
    """However slow the machine, a job counts as quick, and its result waits for the others of its claim."""
    monkeypatch.setattr(worker, "_QUICK_SECONDS", 20)
    monkeypatch.setattr(batches, "_GATHERING_SECONDS", 20)


def test_quick_jobs_share_their_calls_and_renew_nothing(database, ana, bot, unhurried):
    codes, link = [send(ana, f"Job {number}") for number in range(12)], Watched(bot)
    Worker(link, lambda job: job.text.upper(), concurrency=4).run(until_idle=True)
    assert [ana.get(code).result for code in codes] == [f"JOB {number}" for number in range(12)]
    assert [name for name in link.calls if "claim" not in name] == ["bulk_complete"] * 3
    assert link.calls[:4] == ["bulk_claim", *["bulk_complete"] * 3]


def test_no_more_functions_run_than_the_concurrency_allows(ana, bot):
    codes, places = [send(ana, str(number)) for number in range(40)], threading.Semaphore(3)

    def work(job):
        assert places.acquire(blocking=False)
        if int(job.text) % 4 == 0:
            job.complete("Done")  # And it works on.
        time.sleep(int(job.text) % 3 / 100)
        places.release()
        return "Done"

    Worker(bot, work, concurrency=3).run(until_idle=True)
    assert [ana.get(code).result for code in codes] == ["Done"] * 40


@pytest.mark.parametrize(("result", "cause"), [(object(), "serialize"), ("a\0b", "NUL"), ("x" * 3000, "bytes")])
def test_a_bad_result_fails_only_its_own_job(serve, unhurried, result, cause):
    bot = serve(max_attachment_bytes=2000).client("ben", agent="bot")
    codes = [send(bot, goal) for goal in ("Good", "Bad", "Good")]
    Worker(bot, lambda job: result if job.text == "Bad" else "Done", concurrency=3).run(until_idle=True)
    assert [bot.get(code).state for code in codes] == ["completed", "failed", "completed"]
    assert cause in bot.get(codes[1]).reason


def test_a_cancel_reaches_one_job_of_a_batch(ana, bot):
    def work(job):
        if job.text == "Long":
            ana.cancel(job.handoff.code)
            heard.append(job.stopped.wait(30))
        return "Done"

    heard, codes = [], [send(ana, goal) for goal in ("Quick", "Long", "Quick")]
    Worker(bot, work, concurrency=3).run(until_idle=True)
    assert ([ana.get(code).result for code in codes], heard) == (["Done", None, "Done"], [True])


def test_a_lost_reply_loses_no_result_and_strands_no_job(ana, bot, unhurried):
    def lose_each_once(name, arguments):
        if (key := arguments.get("idempotency_key")) not in lost:
            lost.add(key)
            raise errors.Unavailable("The reply was lost.")

    lost, ran, codes = set(), [], [send(ana) for _ in range(6)]
    Worker(Watched(bot, lose_each_once), lambda job: ran.append(job), concurrency=2).run(until_idle=True)
    assert sorted((job.handoff.code, job.outcome) for job in ran) == [(code, "completed") for code in sorted(codes)]


def test_work_that_is_claimed_as_the_worker_stops_is_put_back(ana, bot, unhurried):
    codes = [send(ana) for _ in range(4)]
    link = Watched(bot, lambda name, arguments: name == "bulk_complete" and stopping.stop())
    stopping = Worker(link, lambda job: "Done", concurrency=2)
    stopping.run()
    assert [ana.get(code).state for code in codes] == ["completed", "completed", "open", "open"]


def test_a_gateway_without_batches_is_asked_for_one_job_at_a_time(serve, monkeypatch):
    older = [route for route in server.ROUTES if route.operation.name not in ("bulk_claim", "bulk_complete")]
    monkeypatch.setattr(server, "ROUTES", older)
    bot = serve().client("ben", agent="bot")
    codes, link = [send(bot) for _ in range(5)], Watched(bot)
    Worker(link, lambda job: "Done", concurrency=3).run(until_idle=True)
    assert [bot.get(code).result for code in codes] == ["Done"] * 5
    assert [name for name in link.calls if "bulk" in name] == ["bulk_claim"]
