"""From what a provider found to candidates, which wait for a person."""

from collections.abc import Iterable, Sequence
from typing import Literal

from handoff.gateway.call import Write
from handoff.gateway.handoffs.packet import Visibility
from handoff.gateway.memory.keeping.admitting import admit
from handoff.gateway.memory.keeping.operations import Statement
from handoff.gateway.memory.reasoning.asking import is_grounded
from handoff.gateway.memory.reasoning.provider import Finding, Passage
from handoff.gateway.memory.records import Memory
from handoff.gateway.redaction import find_secrets

_MOST_CANDIDATES = 50
_LEAST_GROUNDING = 0.5
_QUOTED, _INFERRED = 0.6, 0.4
_REDACTED = "[REDACTED"


def grounded(findings: Iterable[Finding], passages: Sequence[Passage]) -> list[Finding]:
    """Without what the model made up."""
    return [
        found
        for found in findings
        if not found.by_model
        or is_grounded(found.content, (p.text for p in passages if p.citation == found.citation), _LEAST_GROUNDING)
    ]


def propose(
    write: Write,
    findings: Iterable[Finding],
    project_id: str,
    visibility: Visibility,
    source: Literal["reflection", "capture"],
) -> list[Memory]:
    distinct: dict[str, Finding] = {}
    for found in findings:
        distinct.setdefault(found.content.casefold().rstrip("."), found)
    clean = [found for found in distinct.values() if _REDACTED not in found.content and not find_secrets(found.content)]
    if len(clean) < len(distinct):
        write.notices.append(f"Left out, as they held a secret: {len(distinct) - len(clean)}.")
    proposed: list[Memory] = []
    for found in clean:
        if len(proposed) == _MOST_CANDIDATES:
            write.notices.append(f"It stopped at {_MOST_CANDIDATES} candidates. Review them, and reflect again.")
            break
        statement = Statement(
            content=found.content,
            type=found.type,
            scope="project" if visibility == "project" else "user",
            visibility=visibility,
            tags=["model-inferred"] if found.by_model else [],
            citations=[found.citation] if found.citation else [],
            confidence=_INFERRED if found.by_model else _QUOTED,
        )
        saved = admit(write, statement, project_id=project_id, source=source)
        if (saved.status, saved.trust) == ("pending", "candidate"):
            proposed.append(Memory.model_validate(vars(saved)))
    return proposed
