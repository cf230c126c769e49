import json

import pytest
from a2a.utils.proto_utils import validate_proto_required_fields

from handoff.agent_card.building import extended_card, public_card


@pytest.mark.parametrize("build", [public_card, extended_card])
@pytest.mark.parametrize("needs_token", [True, False])
def test_a_card_is_complete_and_asks_for_a_token_only_if_one_is_needed(build, needs_token):
    card = build("https://h.example", needs_token=needs_token)
    validate_proto_required_fields(card)
    required = [name for requirement in card.security_requirements for name in requirement.schemes]
    assert required == list(card.security_schemes) == (["bearer"] if needs_token else [])


def test_only_the_extended_card_shows_how_to_call_the_operations():
    assert [skill.id for skill in public_card("https://h.example", needs_token=True).skills] == ["delegate"]
    skills = {skill.id: skill for skill in extended_card("https://h.example", needs_token=True).skills}
    assert json.loads(skills["get"].examples[0]) == {"operation": "get", "handoff_id": "..."}
