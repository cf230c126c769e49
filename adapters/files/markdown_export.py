"""Write a handoff as a HANDOFF.md that a person can read and edit, and that imports back to the same packet."""

import json

from handoff.adapters.files import export_layout
from handoff.gateway.handoffs.replies import Handoff


def to_markdown(handoff: Handoff) -> str:
    title = export_layout.title({"name": handoff.name, "goal": handoff.goal})
    return "\n\n".join([export_layout.MARK, title, *body(handoff)]) + "\n"


def body(handoff: Handoff) -> list[str]:
    """The sections: the goal, any outcome, then the rest of the packet."""
    fields = handoff.model_dump(mode="json", exclude_none=True)
    if handoff.visibility == "project":
        del fields["visibility"]
    result = handoff.result
    if result is not None and not isinstance(result, str):
        result = f"```json\n{json.dumps(result, indent=2, ensure_ascii=False)}\n```"
    outcome = {"Question": handoff.question, "Result": result, "Reason": handoff.reason}
    goal, *others = export_layout.sections(fields)
    return [goal, *(export_layout.prose(heading, text) for heading, text in outcome.items() if text), *others]
