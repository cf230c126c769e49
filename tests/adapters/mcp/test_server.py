"""Tools, prompts and resources, through the official client."""

import asyncio
import base64
import json

import pytest
from jsonschema import validate
from mcp.shared.exceptions import MCPError


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
@pytest.mark.parametrize("transport", ["over_http", "over_stdio"])
async def test_work_is_saved_found_resumed_and_finished(over_http, over_stdio, transport, mode, revision):
    async with (over_http if transport == "over_http" else over_stdio)(mode=mode) as agent:
        assert agent.protocol_version == revision
        assert all(tool.name in agent.instructions for tool in (await agent.list_tools()).tools)
        saved = await agent.use("create", goal="Fix the flaky login test", name="Login 登录", rejected="A retry")
        found = await agent.use("search", query="why are logins flaky?")
        listed = (await agent.list_resources()).resources
        read = await agent.read_resource(listed[0].uri)
        prompt = await agent.get_prompt("resume_handoff", {"handoff_id": saved["code"]})
        taken = await agent.use("resume", handoff_id="login 登录")
        await agent.use("update", handoff_id=saved["code"], lease=taken["lease"], action="complete", result="Fixed")
        seen = await agent.use("get", handoff_id=saved["handoff_id"])

    assert [item["code"] for item in found["items"]] == [saved["code"]]
    assert "A retry" in read.contents[0].text
    assert saved["code"] in prompt.messages[0].content.text
    assert "A retry" in taken["brief"]
    assert (seen["state"], seen["result"], seen["created_by"]["door"]) == ("completed", "Fixed", "mcp")


async def test_a_holder_asks_and_both_sides_wait_for_the_other(over_http):
    async with over_http("ana") as ana, over_http("ben") as ben:
        code = (await ana.use("create", goal="Book the venue"))["code"]
        held = {"handoff_id": code, "lease": (await ben.use("resume", handoff_id=code))["lease"]}

        asked, _ = await asyncio.gather(
            ana.use("get", handoff_id=code, wait=30), ben.use("update", **held, action="ask", text="Which day?")
        )
        answered, _ = await asyncio.gather(
            ben.use("get", **held, wait=30), ana.use("update", handoff_id=code, action="answer", text="Friday")
        )

    assert asked["question"] == "Which day?"
    assert answered["messages"][-1]["parts"] == [{"text": "Friday"}]


async def test_the_text_and_the_structured_part_each_say_everything(over_http):
    async with over_http() as agent:
        saved = await agent.call_tool("memory_handoff_create", {"goal": "修复登录", "colour": "red"})
        reference = {"handoff_id": saved.structured_content["code"]}
        taken = await agent.call_tool("memory_handoff_resume", reference)
        done = await agent.call_tool("memory_handoff_update", reference | {"action": "complete", "result": {"n": 1}})
        seen = await agent.call_tool("memory_handoff_get", reference)
        found = await agent.call_tool("memory_handoff_search")

    for result in (saved, done, seen, found):
        assert json.loads(result.content[0].text) == result.structured_content
        assert "修复登录" in result.content[0].text
    header, brief = taken.content[0].text.split("\n\n", 1)
    assert json.loads(header) | {"brief": brief} == taken.structured_content
    assert "colour" in saved.structured_content["notices"][0]
    assert seen.structured_content["result"] == {"n": 1}


async def test_files_come_as_links_that_give_the_same_bytes_to_members_only(over_http):
    picture, report = bytes(range(256)) * 400, b"%PDF report"
    sent = {"raw": base64.b64encode(picture).decode(), "filename": "a.png", "media_type": "image/png"}
    async with over_http() as agent, over_http("eve", project="elsewhere") as stranger:
        code = (await agent.use("create", goal="Describe it", message={"parts": [sent]}))["code"]
        await agent.use("resume", handoff_id=code)
        delivered = [{"parts": [{"raw": base64.b64encode(report).decode()}]}]
        await agent.use("update", handoff_id=code, action="attach", artifacts=delivered)

        seen = await agent.call_tool("memory_handoff_get", {"handoff_id": code})
        text, *links = seen.content
        files = [base64.b64decode((await agent.read_resource(link.uri)).contents[0].blob) for link in links]
        with pytest.raises(MCPError, match="not_found"):
            await stranger.read_resource(links[0].uri)

    assert files == [picture, report]
    assert (links[0].name, links[0].mime_type, links[0].size) == ("a.png", "image/png", len(picture))
    assert seen.structured_content["messages"][0]["parts"][0]["url"] == links[0].uri
    assert links[0].uri in text.text
    assert len(seen.model_dump_json()) < 10_000


async def test_arguments_are_taken_as_clients_really_send_them(over_http):
    async with over_http() as agent:
        saved = await agent.use("create", goal="Ship", next_steps='["a","b"]', facts=None, wait_for_previous=True)
        peeked = await agent.use("resume", handoff_id=saved["code"], peek="true", budget="500", wait_for_previous=False)
        seen = await agent.use("get", handoff_id=saved["code"], wait_for_previous=True)

    assert (saved["notices"], seen["next_steps"], seen["extra"]) == ([], ["a", "b"], {})
    assert (peeked["state"], "lease" in peeked) == ("open", False)


async def test_a_refusal_is_a_tool_error_that_fits_the_output_schema(over_http):
    async with over_http() as agent, over_http("rita", role="reader") as reader:
        schemas = {tool.name: tool.output_schema for tool in (await agent.list_tools()).tools}
        code = (await agent.use("create", goal="Ship", target_agent="gemini"))["code"]
        for who, tool, arguments, expected in [
            (agent, "create", {"goal": " "}, {"code": "invalid_input", "field": "goal"}),
            (agent, "create", {"goal": "a\0b"}, {"code": "invalid_input", "field": "goal"}),
            (agent, "get", {}, {"code": "invalid_input", "field": "handoff_id"}),
            (agent, "get", {"handoff_id": "nothing"}, {"code": "not_found"}),
            (agent, "search", {"limit": "many"}, {"code": "invalid_input", "field": "limit"}),
            (agent, "resume", {}, {"code": "nothing_to_resume"}),
            (agent, "update", {"handoff_id": code, "action": "delete"}, {"code": "invalid_input", "field": "action"}),
            (agent, "update", {"handoff_id": code, "action": "complete"}, {"code": "illegal_transition"}),
            (agent, "update", {"handoff_id": code, "summary": "x", "version": 9}, {"code": "stale_version"}),
        ]:
            error = await who.refused(tool, **arguments)
            assert expected.items() <= error.items()
            validate(error, schemas[f"memory_handoff_{tool}"])  # As the TypeScript client does.
        with pytest.raises(MCPError, match="needs the handoff:write scope"):  # That one is HTTP 403.
            await reader.use("resume", handoff_id=code)
        assert "Ship" in (await reader.use("resume", handoff_id=code, peek=True))["brief"]


async def test_an_unknown_tool_prompt_or_resource_is_an_error_that_says_what_exists(over_http):
    async with over_http() as agent:
        for request, advice in [
            (lambda: agent.call_tool("memory_handoff_delete"), "memory_handoff_create"),
            (lambda: agent.get_prompt("handoff"), "create_handoff"),
            (lambda: agent.get_prompt("create_handoff", {"to": "codex"}), "target_agent"),
            (lambda: agent.read_resource("other://thing"), "handoff://handoffs/"),
            (lambda: agent.read_resource("handoff://handoffs/nothing"), "not_found"),
            (lambda: agent.list_resources(cursor="nonsense"), "cursor"),
        ]:
            with pytest.raises(MCPError, match=advice) as raised:
                await request()
            assert raised.value.error.code == -32602


async def test_resources_list_live_work_page_by_page_and_reading_takes_nothing(over_http, served):
    ana = served.client("ana")
    ana.cancel(ana.create(goal="Never mind").code)
    codes = {ana.create(goal=f"Task {number}", name=f"Q3 plan/{number}").code for number in range(25)}
    async with over_http(path="/mcp?toolsets=handoff") as agent:
        pages = [await agent.list_resources()]
        while pages[-1].next_cursor:
            pages.append(await agent.list_resources(cursor=pages[-1].next_cursor))
        template = (await agent.list_resource_templates()).resource_templates[0].uri_template
        read = await agent.read_resource(template.format(handoff_id="q3%20plan%2F7"))

    assert len(pages) > 1
    assert {resource.name for page in pages for resource in page.resources} == codes
    assert "Task 7" in read.contents[0].text
    assert ana.get("Q3 plan/7").state == "open"


async def test_the_prompts_need_no_arguments_and_name_their_tools(over_http):
    async with over_http(path="/mcp?toolsets=handoff") as agent:
        names = [prompt.name for prompt in (await agent.list_prompts()).prompts]
        create, resume = [(await agent.get_prompt(name)).messages[0].content.text for name in names]

    assert names == ["create_handoff", "resume_handoff"]
    assert all(word in create for word in ("memory_handoff_create", "rejected", "guess"))
    assert "memory_handoff_resume" in resume


async def test_an_answer_names_the_question_that_it_saw(over_http, served):
    ana, coder = served.client("ana"), served.client("ben", "coder")
    code = coder.resume(ana.create(goal="Migrate").code).code
    coder.ask(code, "May I add an index?")
    async with over_http() as agent:
        answer = {"handoff_id": code, "action": "answer", "text": "Yes"}
        seen = await agent.use("get", handoff_id=code)
        ana.answer(code, "Do")
        coder.ask(code, "May I drop the table?")
        assert (await agent.refused("update", **answer, if_state_tag=seen["state_tag"]))["code"] == "state_changed"
        seen = await agent.use("get", handoff_id=code)
        assert seen["question"] == "May I drop the table?"
        assert (await agent.use("update", **answer, if_state_tag=seen["state_tag"]))["state"] == "accepted"


async def test_a_search_says_what_matched(over_http):
    async with over_http() as agent:
        await agent.use("create", goal="Migrate", constraints=["Keep the ledger online"])
        (hit,) = (await agent.use("search", query="ledger"))["items"]
    assert hit["matched"] == {"field": "constraints", "text": "Keep the ledger online", "words": ["ledger"]}
