from itertools import combinations
from typing import Any

from handoff.gateway.handoffs.api import Confidence
from handoff.gateway.handoffs.completeness import score
from handoff.gateway.handoffs.packet import Packet

OFFSITE: dict[str, Any] = {
    "next_steps": ["Call the lodge"],
    "summary": "Two venues are left.",
    "done_when": "The deposit is paid.",
    "rejected": [{"text": "The castle", "rationale": "No step-free access"}],
    "facts": [{"text": "We are 40", "trust": "verified", "evidence": "The sign-up sheet"}],
    "decisions": [{"text": "Go in May", "rationale": "June clashes with the launch"}],
    "open_questions": ["Are partners invited?"],
}


def scored(**fields: Any) -> Confidence:
    return score(Packet(goal="Book the offsite", **fields))


def test_a_bare_goal_is_told_what_to_add_in_few_words() -> None:
    bare = scored()
    assert bare.score == 0.2
    assert bare.reasons[0] == "Add next_steps: what to do first."
    assert len(bare.reasons) == 7
    assert max(len(reason.split()) for reason in bare.reasons) < 10


def test_work_without_code_can_be_complete() -> None:
    assert scored(**OFFSITE) == Confidence(score=1, reasons=[])


def test_each_field_raises_the_score_whatever_else_is_there() -> None:
    for count in range(len(OFFSITE)):
        for names in combinations(OFFSITE, count):
            fields = {name: OFFSITE[name] for name in names}
            for added in OFFSITE.keys() - fields.keys():
                assert scored(**fields, **{added: OFFSITE[added]}).score > scored(**fields).score


def test_weak_items_earn_nothing_and_cost_nothing() -> None:
    weak = {"facts": [{"text": "It is cheap", "trust": "verified"}], "decisions": [{"text": "By bus"}]}
    assert scored(**weak, summary=" ", next_steps=[""]) == scored()
    assert scored(**OFFSITE | {name: OFFSITE[name] + items for name, items in weak.items()}).score == 1


def test_blocked_work_is_asked_for_its_blocker() -> None:
    assert scored(**OFFSITE, status="blocked").reasons == ["Status is blocked: add blockers."]
    assert scored(**OFFSITE, status="blocked", blockers=[{"text": "No budget"}]).reasons == []
