"""The official MCP client is given the bare /mcp URL, and a person with a browser does the rest."""

import anyio
import pytest
from mcp import Client
from mcp.client.oauth import AuthorizationFailedError, BrowserAuth
from playwright.async_api import expect

from tests.browser.pages import answer, sign_in_at_provider, sign_in_with_token


async def connect(served, browser, person, use, name="Cursor"):
    """`person` runs once the client has opened the browser, and `use` once it is connected."""

    async def visit(url):
        await browser.goto(url)
        await person()

    async def open_url(url):
        people.start_soon(visit, url)

    with anyio.fail_after(90):
        async with (
            anyio.create_task_group() as people,
            Client(f"{served.url}/mcp", auth=BrowserAuth(name, open_url=open_url)) as client,
        ):
            return await use(client)


async def tool(client, name, **arguments):
    result = await client.call_tool(f"memory_handoff_{name}", arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def save_and_read(client):
    saved = await tool(client, "create", goal="Fix the flaky login test")
    return await tool(client, "get", handoff_id=saved["code"])


async def test_a_person_signs_in_at_the_companys_provider(serve, provider, browser):
    served = serve(**provider.settings())

    async def person():
        await sign_in_at_provider(browser, "ana")
        await answer(browser, "Allow", "Cursor", "ana")

    origin = (await connect(served, browser, person, save_and_read))["created_by"]
    assert (origin["agent"], origin["door"]) == ("cursor", "mcp")
    assert "ana" in origin["subject"]


async def test_without_a_provider_an_api_token_signs_in_and_the_client_refreshes(served, browser, clock):
    async def person():
        await sign_in_with_token(browser, "hof_mistyped")
        await expect(browser.get_by_role("alert")).to_be_visible()
        await sign_in_with_token(browser, served.token("ana"))
        await answer(browser, "Allow", "Cursor", "ana")

    async def work_for_hours(client):
        await tool(client, "search")
        clock.advance(hours=2)
        return await save_and_read(client)

    saved = await connect(served, browser, person, work_for_hours)
    brief = served.client("ben").resume(saved["code"]).brief
    assert (saved["created_by"]["agent"], saved["created_by"]["subject"]) == ("cursor", "ana")
    assert "cursor" in brief and "ana" in brief


async def test_a_clients_name_stays_text_and_the_person_can_refuse_it(served, browser):
    name = "<img src=x onerror=alert(1)>"

    async def person():
        await sign_in_with_token(browser, served.token("ana"))
        await answer(browser, "Deny", name)

    with pytest.RaisesGroup(AuthorizationFailedError, flatten_subgroups=True):
        await connect(served, browser, person, save_and_read, name)
