import re
from pathlib import Path
from typing import get_args

from handoff.gateway.handoffs.api import ACTIONS, CreateRequest, SearchRequest
from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.handoffs.packet import Packet, Status

PAGE = (Path(__file__).parents[2] / "docs" / "handoffs.md").read_text(encoding="utf-8")


def missing(names, heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return set(names) - set(re.findall(r"`(\w+)`", section))


def test_the_page_names_every_field():
    assert missing([*Packet.model_fields, *get_args(Status)], "The packet") == set()
    assert missing(CreateRequest.model_fields, "The packet") == {"agent", "repository", "lease"}


def test_the_page_names_every_state_and_action():
    assert missing([*State, *Action, *ACTIONS], "Lifecycle") == set()


def test_the_page_names_every_filter():
    assert missing(SearchRequest.model_fields, "Search") == {"query", "repository", "limit", "cursor"}
