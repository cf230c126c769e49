import json
from dataclasses import replace

import pytest

from handoff.adapters.local.backend import open_backend, prepare
from handoff.gateway.auth.api import WHOAMI
from handoff.gateway.base.errors import Unauthenticated
from handoff.gateway.handoffs.api import CREATE, GET, LIST, RESUME, UPDATE
from tests.adapters.local.test_git import git

KEY = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    git(tmp_path, "init", "--initial-branch=main", "shop")
    folder = tmp_path / "shop"
    git(folder, "commit", "--allow-empty", "-m", "One")
    git(folder, "remote", "add", "origin", "https://ana:hunter2@example.com/acme/shop.git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(params=["embedded", "remote"])
def either(request, settings):
    if request.param == "embedded":
        return settings
    served = request.getfixturevalue("served")
    return replace(settings, url=served.url, token=served.token("owner", role="admin"))


async def test_a_handoff_lands_in_the_repositorys_project_with_its_workspace(either, shop):
    async with open_backend(either, "cli") as backend:
        made = await backend.call(CREATE, {"goal": "Ship it"})
        saved = await backend.call(GET, {"id": made.code})
    assert saved.project_id == "shop"
    assert saved.workspace.model_dump() == {
        "repo": "example.com/acme/shop",
        "cwd": str(shop),
        "branch": "main",
        "head": git(shop, "rev-parse", "HEAD"),
    }


async def test_the_notices_of_redacting_first_are_given_once(either):
    async with open_backend(either, "mcp") as backend:
        made = await backend.call(CREATE, {"goal": f"Rotate {KEY}", "mood": "calm"})
        await backend.call(RESUME, {})
        done = await backend.call(UPDATE, {"id": made.code, "action": "fail", "reason": f"{KEY} is gone"})
    assert [notice.split()[0] for notice in made.notices] == ["Unknown", "Redacted"]
    assert (done.state, [notice.split()[0] for notice in done.notices]) == ("failed", ["Redacted"])


def test_no_secret_is_in_what_is_sent(settings):
    sent = json.dumps(prepare(settings, CREATE, {"goal": f"Rotate {KEY}"}).arguments)
    assert "Rotate" in sent and KEY not in sent and "hunter2" not in sent


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        ({"cwd": "/srv/shop"}, {"repo", "cwd", "branch", "head"}),
        ('{"repo": "git@example.com:acme/Shop.git"}', {"repo", "cwd", "branch", "head"}),
        ({"branch": "other"}, {"repo", "cwd", "branch"}),
        ({"repo": "blog"}, {"repo"}),
    ],
)
def test_git_adds_nothing_that_contradicts_the_packet(settings, given, filled):
    workspace = prepare(settings, CREATE, {"goal": "Ship it", "workspace": given}).arguments["workspace"]
    assert workspace.keys() == filled
    assert (json.loads(given) if isinstance(given, str) else given).items() <= workspace.items()


async def test_settings_are_defaults_and_the_agent_is_no_filter(either):
    async with open_backend(either, "mcp") as backend:
        assert (await backend.call(WHOAMI, {}, agent="cursor")).agent == "cursor"
        await backend.call(CREATE, {"goal": "Unsigned", "project": "web"})
    async with open_backend(replace(either, agent="codex", project="web"), "mcp") as backend:
        made = await backend.call(CREATE, {"goal": "Signed"}, agent="cursor")
        elsewhere = await backend.call(CREATE, {"goal": "Elsewhere", "project": "ops"})
        listed = await backend.call(LIST, {})
    assert (made.source_agent, made.project_id, elsewhere.project_id) == ("codex", "web", "ops")
    assert [item.goal for item in listed.items] == ["Signed", "Unsigned"]


async def test_a_wrong_token_does_not_fall_back_to_the_owner(either):
    async with open_backend(replace(either, token="hof_wrong"), "cli") as backend:
        with pytest.raises(Unauthenticated):
            await backend.call(WHOAMI, {})
