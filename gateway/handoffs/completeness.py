"""How complete a packet is, and what its writer could add. It says nothing of whether the packet is true."""

from handoff.gateway.handoffs.api import Confidence
from handoff.gateway.handoffs.packet import Packet

_GOAL_POINTS = 20  # Of 100. Every packet has a goal.


def score(packet: Packet) -> Confidence:
    """Rate how complete a packet is. Each check asks for one good item, never for all to be good, so adding an item
    cannot lower the score."""
    stuck = packet.status == "blocked" and not packet.blockers
    checks = (
        (20, any(map(_said, packet.next_steps)), "Add next_steps: what to do first."),
        (15, _said(packet.summary), "Add summary: where the work stands."),
        (10, _said(packet.done_when), "Add done_when: how to tell it is done."),
        (10, any(_said(item.text) for item in packet.rejected), "Add rejected: dead ends, and why."),
        (
            10,
            any(fact.trust != "inferred" and _said(fact.evidence) for fact in packet.facts),
            "Add verified facts, with evidence.",
        ),
        (10, any(_said(item.rationale) for item in packet.decisions), "Add decisions, with their rationale."),
        (
            5,
            any(fact.trust == "inferred" for fact in packet.facts) or any(map(_said, packet.open_questions)),
            "Add guesses as inferred facts, or open_questions.",
        ),
    )
    points = _GOAL_POINTS + sum(worth for worth, met, _ in checks if met)
    reasons = [reason for _, met, reason in checks if not met]
    if stuck:
        # Costs nothing: saying that work is blocked is information too.
        reasons.insert(0, "Status is blocked: add blockers.")
    return Confidence(score=points / 100, reasons=reasons)


def _said(text: str | None) -> bool:
    return bool(text and not text.isspace())
