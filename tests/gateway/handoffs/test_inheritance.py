import re

import pytest

from handoff import errors
from handoff.gateway.handoffs import inheritance
from handoff.gateway.handoffs.inheritance import Wordings, wording

BILLING = "Never touch the billing tables"


async def after(sender, earlier, **packet):
    return await sender.create(goal="Carry on", supersedes_handoff_id=earlier.code, **packet)


async def inherited(reader, handoff, kind="constraints"):
    found = (await reader.get(handoff)).inherited
    return [item.text for item in getattr(found, kind)] if found else []


async def brief(reader, handoff, **options):
    return (await reader.resume(handoff, peek=True, **options)).brief


async def test_a_decision_made_in_the_first_of_ten_handoffs_is_in_the_tenths_brief(database, team):
    first = last = await team.ana.create(
        goal="Move the queue",
        constraints=[BILLING],
        decisions=[{"text": "Keep the queue in PostgreSQL", "rationale": "one backup"}],
        rejected=["Kafka"],
        open_questions=["Who pays for staging?"],
    )
    for number in range(2, 11):
        holder = (team.ben, team.cy)[number % 2]
        await holder.resume(last)
        decisions = [f"Choice {number}.{n} " + "at length " * 30 for n in range(5)]
        last = await after(
            holder, last, summary="Long " * 3000, decisions=decisions, constraints=[BILLING.lower()][: number == 4]
        )
    text = await brief(team.ana, last)
    credit = f"({first.code}, {(await team.ana.get(last)).inherited.decisions[0].author})"
    assert credit.endswith("ana)") and len(text.encode()) <= 6000
    for said in ("Keep the queue in PostgreSQL — Why: one backup", BILLING, "Kafka", "Who pays for staging?"):
        assert f"- {credit} {said}\n" in text
    assert text.lower().count("billing") == 1
    assert ((await team.ana.get(last)).constraints, (await team.ana.get(first)).inherited) == ([], None)


async def test_what_a_holder_added_is_credited_to_the_holder(database, team):
    first = await team.ana.create(goal="Move the queue", decisions=["By the sender"])
    await team.ben.resume(first)
    await team.ben.update(first, decisions=["By the holder"], append=True)
    found = (await team.cy.get(await after(team.ben, first))).inherited
    assert [(item.text, item.author.subject) for item in found.decisions] == [
        ("By the sender", "ana"),
        ("By the holder", "ben"),
    ]


async def test_a_retry_inherits_without_repeating_its_own_packet(database, team):
    last = await after(team.ana, await team.ana.create(goal="Go", constraints=[BILLING]), constraints=["No Fridays"])
    for _ in range(2):
        await team.ana.cancel(last)
        last = await team.ana.retry(last)
        assert await inherited(team.ben, last) == [BILLING]
    assert await inherited(team.ben, await after(team.ana, last)) == [BILLING, "No Fridays"]


@pytest.mark.parametrize(
    ("retraction", "meant"),
    [
        ("never touch the BILLING tables.", [BILLING]),
        ("billing tables", [BILLING]),
        ("The rule about touching billing tables no longer holds, since finance signed off", [BILLING]),
        ("We may now touch the billing table", [BILLING]),
        ("不要修改数据库", ["周五不要修改数据库"]),
        ("Never touch the user tables", []),
        ("Keep the public API on version 3", []),
        ("no longer holds", []),
        ("deploy", ["Deploy only from main", "Ask before you deploy to the EU cluster"]),
    ],
)
def test_a_retraction_is_matched_forgivingly_but_not_wildly(retraction, meant):
    said = Wordings()
    others = ["Deploy only from main", "Ask before you deploy to the EU cluster", "Keep the public API on version 2"]
    for text in (BILLING, "周五不要修改数据库", *others):
        said.add(wording(text), text)
    assert said.meant_by(retraction) == [wording(text) for text in meant]


async def test_a_retraction_lasts_strikes_once_and_can_be_undone(team):
    backups = "Back up the billing tables nightly"
    last = await team.ana.create(goal="Go", constraints=[BILLING, backups])
    for retracts in (["touch billing tables"], ["touch billing tables"], []):
        last = await after(team.ana, last, retracts=retracts)
        assert await inherited(team.ben, last) == [backups]
    last = await after(team.ana, await after(team.ana, last, constraints=[BILLING]))
    assert await inherited(team.ben, last) == [backups, BILLING]


async def test_questions_are_settled_and_decisions_reversed(team):
    questions = ["Which region hosts staging?", "Is the cache shared?", "May I drop the index?", "Who pays?", "When?"]
    first = await team.ana.create(goal="Go", open_questions=questions, decisions=["Use Redis"])
    last = await after(
        team.ana,
        first,
        decisions=["The Dublin region hosts staging"],
        facts=["The cache is shared"],
        rejected=["use Redis"],
        retracts=["who pays"],
    )
    await team.ben.resume(last)
    await team.ben.ask(last, message="May I drop the index?")
    await team.ana.answer(last, message="Yes")
    assert await inherited(team.ben, last, "open_questions") == ["Is the cache shared?", "When?"]
    assert await inherited(team.ben, last, "decisions") == []


async def test_only_packets_that_the_reader_may_read_contribute(database, team):
    private = await team.ana.create(goal="Go", constraints=["Hide the merger"], visibility="private")
    middle = await after(team.ana, private, constraints=[BILLING], visibility="project")
    last = await after(team.ana, middle)
    assert await inherited(team.ana, last) == ["Hide the merger", BILLING]
    assert await inherited(team.ben, last) == [BILLING]
    assert "merger" not in await brief(team.ben, last)
    await team.ana.delete(middle)
    assert await inherited(team.ana, last) == ["Hide the merger"]
    assert (await team.ben.get(last)).inherited is None


async def test_a_chain_of_a_thousand_keeps_the_first_rules_and_counts_what_was_cut(team, monkeypatch):
    last = await team.ana.create(goal="Go", constraints=[BILLING, "No Fridays"], decisions=["Stay on PostgreSQL"])
    for number in range(1, 1000):
        retracts = ["no fridays"] if number == 500 else []
        last = await after(team.ana, last, constraints=[f"Leave shard {number} as it is"], retracts=retracts)
    for budget in (200, 2000):
        text = await brief(team.ben, last, budget=budget)
        missing = int(re.search(r"Left out or cut: (\d+) of 1000 constraints", text)[1])
        assert missing == 1000 - text.count("as it is\n") - text.count(f"{BILLING}\n")
        assert BILLING in text and "Fridays" not in text and len(text.encode()) <= 3 * budget
    found = (await team.ben.get(last)).inherited
    assert len(found.constraints) + found.left_out["constraints"] == 999

    monkeypatch.setattr(inheritance, "MOST_PACKETS", 20)
    text = await brief(team.ben, last)
    assert "979 handoffs in its middle were not read" in text and BILLING in text and "shard 998 " in text


async def test_a_link_shows_nothing_inherited(team):
    last = await after(team.ana, await team.ana.create(goal="Go", constraints=[BILLING]), constraints=["No Fridays"])
    disclosed = (await team.ana.share(last, preview=True)).model_dump_json()
    assert "No Fridays" in disclosed and "billing" not in disclosed


async def test_the_reply_says_what_a_retraction_did(team):
    first = await team.ana.create(goal="Go", constraints=[BILLING, "Deploy from main", "Deploy slowly", "No Fridays"])
    last = await after(team.ana, first, retracts=["No Fridays", "billing tables", "deploy"])
    loose, several = [notice for notice in last.notices if notice.startswith("retracts")]
    assert f'taken to mean "{BILLING}" of {first.code}' in loose and "all of them still hold" in several
    [nothing] = (await team.ana.update(last, retracts=["The moon is cheese"], append=True)).notices
    assert '"The moon is cheese" matched nothing' in nothing


async def test_what_a_holder_leaves_out_of_the_senders_lists_still_holds_until_retracted(database, team):
    sent = await team.ana.create(goal="Go", decisions=["Keep SQLite"], constraints=["No Fridays", "No force push"])
    await team.ben.resume(sent)
    await team.ben.release(sent, decisions=["Cache reads"], constraints=["Ask first"], retracts=["No Fridays"])
    for handoff in (sent, await after(team.ana, sent)):
        earlier = (await team.cy.get(handoff)).inherited
        assert "Keep SQLite" in [item.text for item in earlier.decisions]
        assert {item.text for item in earlier.constraints} - {"Ask first"} == {"No force push"}


async def test_what_was_written_in_private_stays_so_once_the_handoff_is_shared(team):
    sent = await team.ana.using("claude").create(
        goal="Go", constraints=["Hush"], blockers=["Hush"], visibility="private"
    )
    await team.ana.using("codex").update(sent, constraints=["Open"], blockers=["Open"], visibility="project")
    assert "Hush" not in str([await team.ben.get(sent), await team.ben.explain(sent)])
    with pytest.raises(errors.Forbidden, match="was private"):
        await team.ben.get(sent, version=1)


async def test_a_new_decision_ends_none_and_its_writer_hears_of_those_like_it(team):
    first = ["Allow port 80", "Ship on Monday", "Retry on 429", "Retry on 503"]
    await team.ana.create(goal="Go", name="plan", decisions=first)
    last = await team.ana.create(goal="Go", name="plan", decisions=["Allow port 443", "Ship on Friday", first[2]])
    port, day = (notice for notice in last.notices if notice.startswith("decisions"))
    assert '"Allow port 80"' in port and 'If "Allow port 443" replaces it' in port
    assert '"Ship on Monday"' in day
    assert await inherited(team.ben, last, "decisions") == ["Allow port 80", "Ship on Monday", "Retry on 503"]

    await team.ana.update(last, retracts=["Ship on Monday"])
    assert await inherited(team.ben, last, "decisions") == ["Allow port 80", "Retry on 503"]
