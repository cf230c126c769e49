"""Parts and urgency as A2A callers and remote agents meet them."""

from datetime import UTC, datetime, timedelta

import jwt
import pytest

from handoff import Client, Worker, errors
from handoff.adapters.client.job import Job
from tests.support.remote_agents import eventually, says
from tests.support.scripted_agent import Sender, task

NOW = {"returnImmediately": True}


def test_a_remote_agent_splits_a_blocking_call_over_a2a(behind, remote, server):
    async def lead(agent, updater, message):
        parent = jwt.decode(agent.headers[-1]["handoff-caller"], options={"verify_signature": False})["task"]
        part = Sender(f"{server.url}/agents/{team.id}/helper/a2a", token).send(
            "Shout", metadata={"parentHandoffId": parent}, configuration=NOW
        )
        with Client(server.url, token) as client:
            (done,) = client.gather(parent, wait=30, parts=[part["id"]]).items
        await updater.complete(says(updater, f"They said {done.result}"))

    team = behind(remote(lead).start(), tasks="caller")
    team.adam.http.agent_add("helper", workers=[f"ben-{team.id}"], callers=["agent:sdk"])
    token = team.adam.http.token_create(parts_for="sdk").token
    with Worker(team.ben.http, lambda job: job.text.upper(), agent="helper"):
        answered = team.ana.send("Get it said")
    assert answered["status"]["message"]["parts"] == [{"text": "They said SHOUT"}]
    assert [each.result for each in team.ana.http.get(answered["id"]).parts] == ["SHOUT"]


def test_a_relayed_part_goes_word_for_word_with_its_constraints_beside_it(behind, scripted):
    team = behind(agent := scripted(lambda call: [task("COMPLETED", "Done")]))
    work = team.ana.http.resume(team.ben.http.create(goal="Lead", constraints=["No French"]).code)
    team.ana.send("Translate", metadata={"parent_handoff_id": work.code})
    message = agent.sent[0]["message"]
    assert (message["parts"], message["metadata"]["handoff_constraints"]) == ([{"text": "Translate"}], ["No French"])


def test_a_parts_question_goes_up_to_the_sender_or_to_the_function_given(behind):
    team = behind(None)

    def lead(job):
        first = job.gather([job.delegate("Paint", target_agent="painter")])
        both = job.gather([job.delegate("Paint", target_agent="painter"), *first], on_question=lambda part: "Blue")
        return [part.result for part in both]

    with (
        Worker(team.ben.http, lead, agent="lead"),
        Worker(team.adam.http, lambda job: job.ask("Colour?").text, agent="painter"),
    ):
        work = team.ana.http.create(goal="Decorate", target_agent="lead")
        assert team.ana.http.get(work.code, wait=30).question == "About 'Paint': Colour?"
        team.ana.http.answer(work.code, "Red")
        assert team.ana.http.get(work.code, wait=30).result == ["Blue", "Red"]


def test_metadata_gives_a_priority_and_a_deadline_and_what_is_neither_is_passed_over(behind):
    team = behind(None)
    sent = team.ana.send("Soon", metadata={"priority": 7, "deadline": "10m"}, configuration=NOW)
    stored = team.ana.http.get(sent["id"])
    assert (stored.priority, stored.expires_at < datetime.now(UTC) + timedelta(minutes=11)) == (7, True)

    sent = team.ana.send("Whenever", metadata={"priority": "high", "expiresAt": "2020-01-01T00:00Z"}, configuration=NOW)
    assert (team.ana.http.get(sent["id"]).priority, str(sent["metadata"]["notices"]).count("did not act")) == (None, 2)


def test_what_has_queued_for_a_remote_agent_goes_out_by_priority(behind, scripted, monkeypatch):
    monkeypatch.setattr("handoff.gateway.delivery.claims.MOST_AT_ONCE", 1)
    team, agent = behind(None), scripted(lambda call: [task("COMPLETED", "Done")])
    for priority in (0, -3, 5):
        team.ana.send(str(priority), metadata={"priority": priority}, configuration=NOW)
    team.adam.http.agent_add("sdk", card_url=agent.url)
    eventually(lambda: len(agent.sent) == 3)
    assert [each["message"]["parts"][0]["text"] for each in agent.sent] == ["5", "0", "-3"]


def test_a_successor_knows_a_part_by_its_key_though_it_words_it_differently(behind):
    team = behind(None)
    work = team.ana.http.create(goal="Decorate", target_agent="lead")
    first = Job(team.ben.http, team.ben.http.claim(agent="lead"))
    part = first.delegate("Paint it", key="paint")
    first.release()
    second = Job(team.adam.http, team.adam.http.claim(agent="lead"))
    assert second.delegate("Please paint it", key="paint").code == part.code
    with pytest.raises(errors.KeyReused):
        second.delegate("Paint the other one", key="paint")
    assert len(team.ana.http.get(work.code).parts) == 1


def test_an_answer_that_is_only_data_reaches_the_part_that_asked(behind):
    team = behind(None)
    with (
        Worker(
            team.ben.http, lambda job: job.gather([job.delegate("Paint", target_agent="p")])[0].result, agent="lead"
        ),
        Worker(team.adam.http, lambda job: job.ask("Colour?").parts[0].data, agent="p"),
    ):
        work = team.ana.http.create(goal="Decorate", target_agent="lead")
        team.ana.http.get(work.code, wait=30)
        team.ana.http.answer(work.code, message={"parts": [{"data": {"hue": 3}}]})
        assert team.ana.http.get(work.code, wait=30).result == {"hue": 3}
