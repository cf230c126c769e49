"""A conversation with a remote agent that began under 0.1.0 goes on. No server runs, so nothing is sent."""

import json
import shutil
from dataclasses import replace

from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import Caller, Scope
from tests.gateway.team import Member
from tests.releases.kept import FOLDER, KEY

CONTEXT = "fe8e3cbe-a5eb-4e61-ab62-200708c191ed"
"""What 0.1.0 sends as the context of the thread of the kept handoff named `remote`."""


async def test_a_threads_first_sender_keeps_its_remote_context_and_the_agent_gets_no_secrets(settings):
    settings.home.mkdir()
    shutil.copyfile(FOLDER / "0.1.0/handoff.db", settings.home / "handoff.db")
    kept = json.loads((FOLDER / "0.1.0/sqlite.json").read_text("utf-8"))
    async with Gateway(replace(settings, encryption_key=KEY), lambda: kept["written_at"] + 10**9) as gateway:
        ana, ben = [Member(gateway, await gateway.authenticate(kept["tokens"][who], "a2a")) for who in ("ana", "ben")]
        again = {"goal": "More", "target_agent": "translator", "project_id": "team", "message": "More", "sent": "[]"}
        old = await ana.get("remote")
        thread_id = old.thread_id
        turns = [(await sender.relay(**again, thread_id=thread_id)).handoff.handoff_id for sender in (ana, ben)]

        opened = {}
        for each in (await ana.delivery_claim()).deliveries:
            agent = Member(gateway, Caller(each.remote.subject, frozenset(Scope), "delivery", token_agent="translator"))
            opened[each.handoff_id] = await agent.delivery_open(each.handoff_id, lease=each.lease)
    assert [opened[turn].outgoing.context_id == CONTEXT for turn in turns] == [True, False]
    assert (opened[old.handoff_id].caller["sub"], "act" in opened[old.handoff_id].caller) == ("ana", False)
    assert [opened[turn].passes_secrets for turn in turns] == [False, False]
