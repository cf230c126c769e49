import random
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.handoffs import search
from tests.gateway.team import Team

SUMMARIES = {
    "login": "The login tests were failing because sessions expired at midnight",
    "ticket": "POL-358 crashes at src/a.py:42, so don't deploy",
    "cpp": "Port the parser to C++",
    "sharp": "Port the lexer to C#",
    "redis": "重启redis后连接超时",
    "tokyo": "東京のサーバーが落ちた",
    "moscow": "Перенести базу данных",
    "cafe": "Update the café menu",
    "snake": "Rename max_retry_count in parseHttpHeader",
    "plain": "Count each retry, up to the max",
}
FIRST_HIT = {
    "fail": "login",
    "expiring session": "login",
    "Why did the login test fail at midnight?": "login",
    '"login': "login",
    "login AND NOT (x OR *)": "login",
    "POL-358": "ticket",
    "src/a.py:42": "ticket",
    "src\\a.py": "ticket",
    "don't": "ticket",
    "C++": "cpp",
    "c#": "sharp",
    "超时": "redis",
    "redis": "redis",
    "为什么连接超时？": "redis",
    "サーバー": "tokyo",
    "ДАННЫХ": "moscow",
    "cafe": "cafe",
    "max_retry_count": "snake",
    "http header": "snake",
}


async def test_any_words_find_their_handoff_and_no_syntax_is_an_error(database, team):
    for goal, summary in SUMMARIES.items():
        await team.ana.create(goal=goal, summary=summary)
    assert {query: (await team.ben.finds(query) or [None])[0] for query in FIRST_HIT} == FIRST_HIT

    for query in ('"', "NOT", "*", "^", "'; --", "%", "\\", "{}", "NEAR(", "terms:", "a&|!", "😀", "＂＊", "z" * 9000):
        assert await team.ben.finds(query) == []
    assert "no word" in (await team.ben.search(query="what is the")).notices[0]


async def test_text_of_any_characters_can_be_stored_and_searched(database, team):
    draw = random.Random(7)
    blocks = [(1, 0x250), (0x2B0, 0x400), (0x2000, 0x2200), (0x2460, 0x2500), (0x3000, 0x3400), (0xFB00, 0x10000)]
    for _ in range(40):
        text = "".join(chr(draw.randrange(*draw.choice(blocks))) for _ in range(30))
        sent = await team.ana.create(goal="Noise", summary=text)
        found = await team.ana.search(query=text, thread_id=sent.thread_id)
        assert [item.code for item in found.items] == [sent.code], ascii(text)


async def test_titles_rare_words_and_exact_references_rank_first(database, team):
    await team.ana.create(goal="Tidy the cache", summary="Also see billing")
    body = await team.ana.create(goal="Tidy the logs", summary="The cache is noisy", name="spring clean")
    await team.ana.create(goal="Tidy the docs", summary="Spring is the time to clean")
    await team.ana.create(goal="Rotate kerberos keys")

    assert await team.ben.finds("cache") == ["Tidy the cache", "Tidy the logs"]
    assert (await team.ben.finds("tidy kerberos"))[0] == "Rotate kerberos keys"
    for reference in (body.code, body.handoff_id, "Spring Clean"):
        assert (await team.ben.finds(reference))[0] == "Tidy the logs"


async def test_the_index_follows_edits_conversations_and_results(database, team):
    sent = await team.ana.create(goal="Fix it", summary="aardvark", message="badger", ticket="capybara")
    await team.ben.resume(sent)
    await team.ben.ask(sent, question="dingo?", summary="emu")
    await team.ben.complete(sent, result={"cause": "ferret"})

    assert await team.cy.finds("aardvark") == []
    for word in ("badger", "capybara", "dingo", "emu", "ferret"):
        assert await team.cy.finds(word) == ["Fix it"]


async def test_each_filter_narrows_a_list_and_a_search(database, team, clock):
    old = await team.ana.using("codex").create(
        goal="Old job", name="Alpha", changed_files=["src/auth/login.py"], target_agent="ChatGPT", status="blocked"
    )
    clock.advance(days=2)
    new = await team.ana.create(goal="New job", assignee="Ben", changed_files=["docs/login.py"], thread_id="t1")
    await team.ben.using("claude-code").resume(new)

    for filters, goals in (
        ({"name": "alpha"}, ["Old job"]),
        ({"state": "accepted"}, ["New job"]),
        ({"state": "open,accepted"}, ["New job", "Old job"]),
        ({"state": ["completed"]}, []),
        ({"status": "blocked"}, ["Old job"]),
        ({"file": "./src/auth/login.py"}, ["Old job"]),
        ({"file": "login.py"}, ["New job", "Old job"]),
        ({"file": "src/auth/"}, ["Old job"]),
        ({"file": "gin.py"}, []),
        ({"agent": "Codex CLI"}, ["Old job"]),
        ({"agent": "Claude"}, ["New job"]),
        ({"source_agent": "codex"}, ["Old job"]),
        ({"source_agent": "chatgpt"}, []),
        ({"target_agent": "openai-mcp"}, ["Old job"]),
        ({"assignee": "ben"}, ["New job"]),
        ({"thread_id": "t1"}, ["New job"]),
        ({"since": "1d"}, ["New job"]),
        ({"since": old.created_at.isoformat()}, ["New job", "Old job"]),
        ({"until": "1d"}, ["Old job"]),
        ({"project_id": "Shop", "file": "login.py", "state": "open"}, ["Old job"]),
    ):
        assert await team.cy.finds(**filters) == goals, filters
        assert sorted(await team.cy.finds("jobs", **filters)) == goals, filters


async def test_pages_hold_each_handoff_once(database, team):
    codes = [(await team.ana.create(goal="Job")).code for _ in range(7)]
    for query in (None, "job"):
        pages = [await team.ben.search(query=query, limit=3)]
        while pages[-1].next_cursor:
            pages.append(await team.ben.search(query=query, limit=3, cursor=pages[-1].next_cursor))
        assert [[item.code for item in page.items] for page in pages] == [codes[:3:-1], codes[3:0:-1], codes[:1]]
    with pytest.raises(InvalidInput, match="cursor"):
        await team.ben.list(cursor=pages[0].next_cursor)
    with pytest.raises(TooLarge, match="max_page"):
        await team.ben.list(limit=101)


async def test_an_old_exact_match_is_found_behind_many_newer_partial_ones(database, team):
    await team.ana.create(goal="Old", summary="deploy cache")
    for number in range(2 * search.CANDIDATES_PER_TERM + 2):
        await team.ana.create(goal="New", summary=("deploy", "cache")[number % 2])
    assert (await team.ben.finds("deploy cache"))[0] == "Old"


async def test_both_databases_give_the_same_order(settings, postgresql, clock):
    words = " ".join(SUMMARIES.values()).split()
    orders = []
    for url in (None, postgresql.new_database()):
        draw = random.Random(1)
        async with Gateway(replace(settings, database_url=url), clock) as gateway:
            team = await Team(gateway).gather()
            for number in range(40):
                title, text = (" ".join(draw.choices(words, k=count)) for count in (2, draw.randrange(1, 30)))
                await team.ana.create(goal=f"{number} {title}", summary=text)
            orders.append([await team.ben.finds(query) for query in FIRST_HIT])
    assert orders[0] == orders[1]
    assert sum(map(len, orders[0])) > 100


async def test_a_result_quotes_what_matched(database, team):
    made = await team.ana.create(goal="Fix it", facts=["filler " * 40 + "the Über caches are stale " + "more " * 60])
    await team.ben.resume(made)
    await team.ben.comment(made, text="Blame the proxy")
    await team.ben.attach(made, artifacts=[{"artifact_id": "log", "parts": ["An abandoned walrus"]}])
    await team.ben.complete(made, result="Rotated 東京の鍵", artifacts=[{"artifact_id": "log", "parts": ["Clean"]}])

    async def matched(query):
        return (await team.rita.search(query=query)).items[0].matched

    fact = await matched("uber cache")
    assert (fact.field, fact.words) == ("facts", ["Über", "caches"])
    assert fact.text.startswith("…filler")
    assert fact.text.endswith("more…")
    assert str(await matched("proxy")) == "comment: Blame the proxy"
    assert str(await matched("東京")) == "result: Rotated 東京の鍵"
    assert await matched(made.code) is None
    assert "walrus" not in (await team.rita.search(query="walrus fix")).model_dump_json()
