import json
from dataclasses import replace

import pytest
from a2a.utils.proto_utils import validate_proto_required_fields

from handoff.agent_card.building import agent_card, gateway_card, public_card
from handoff.gateway.auth.agents.api import AgentDetails
from handoff.gateway.registry import SKILLS

URL = "https://h.example/x"


@pytest.mark.parametrize("build", [public_card, gateway_card])
@pytest.mark.parametrize("no_auth", [True, False])
def test_a_card_is_complete_and_asks_for_a_token_only_if_one_is_needed(build, no_auth, settings):
    card = build(URL, replace(settings, no_auth=no_auth))
    validate_proto_required_fields(card)
    required = [name for requirement in card.security_requirements for name in requirement.schemes]
    assert required == list(card.security_schemes) == ([] if no_auth else ["bearer"])


def test_the_extended_card_leads_with_the_public_skills_and_then_has_every_other_operation(settings):
    public, extended = (list(build(URL, settings).skills) for build in (public_card, gateway_card))
    assert [skill.id for skill in public] == ["delegate", "create", "get", "search", "resume"]
    assert extended[:5] == public
    assert sorted(skill.id for skill in extended[1:]) == sorted(SKILLS)
    [cancel] = [skill for skill in extended if skill.id == "cancel"]
    assert json.loads(cancel.examples[0]) == {"operation": "cancel", "handoff_id": "..."}


@pytest.mark.parametrize(
    ("url", "changes", "expected"),
    [
        (URL, {}, []),
        (URL, {"grpc_port": 8471}, [("h.example:8471", "team/coder")]),
        ("http://[::1]:8470", {"grpc_port": 8471}, [("[::1]:8471", "team/coder")]),
        (URL, {"grpc_port": 8471, "grpc_public_address": "g.example:443"}, [("g.example:443", "team/coder")]),
    ],
)
def test_grpc_is_on_the_card_only_when_turned_on(settings, url, changes, expected):
    interfaces = public_card(url, replace(settings, **changes), ("team", "coder")).supported_interfaces
    assert [(each.url, each.tenant) for each in interfaces if each.protocol_binding == "GRPC"] == expected


def test_sparse_or_clashing_skills_still_make_a_valid_card(settings):
    skills = [{"name": "review"}, {"name": "delegate"}]
    card = agent_card(URL, settings, ("team", "coder"), AgentDetails(name="Coder", skills=skills))
    validate_proto_required_fields(card)
    assert [skill.id for skill in card.skills] == ["review", "delegate_", "delegate"]
