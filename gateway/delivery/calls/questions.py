"""Which question an answer is for. Strands and ADK take an answer only as data that names the question."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.delivery.calls.api import ADK_KIND, names_its_question
from handoff.gateway.handoffs.messages import Message, Part


class Asked(NamedTuple):
    """A task's nth question. It is the `conversation` of the reply that shows it, so an answer says what was seen."""

    handoff_id: str
    number: int

    @property
    def conversation(self) -> str:
        return f"{self.handoff_id}-q{self.number}"


def named_by(conversation: str | None) -> Asked | None:
    found = re.fullmatch(r"([0-9a-f-]{36})-q([1-9][0-9]{0,8})", conversation or "")
    return Asked(found[1], int(found[2])) if found else None


def answers_among(messages: Iterable[Message]) -> list[Message | None]:
    """Return each question's answer, if it got one."""
    answers: list[Message | None] = []
    for message in messages:
        if message.kind == "question":
            answers.append(None)
        elif message.kind == "answer" and answers:
            answers[-1] = message
    return answers


def is_tool_traffic(part: Part) -> bool:
    """Whether it is a call that an ADK agent's model made to a tool, or that tool's reply."""
    return (part.metadata or {}).get(ADK_KIND) in ("function_call", "function_response")


def wording(question: Message) -> str:
    """Return a question as text, without the ids that `fitted` supplies."""
    said = []
    for part in question.parts:
        if call := _adk_call(part):
            said.append(f"{call['name']}: {dump_json(call.get('args'))}")
        elif part.text and not part.is_thought:
            said.append(part.text)
        elif part.data is not None and not (question.text and _strands_interrupts(part)):
            said.append(dump_json(part.data))
    return "\n".join(said)


def fitted(answer: list[Part], question: Message | None) -> list[Part]:
    """Return the answer in the form that the question needs. One that has that form already is left alone."""
    if question is None or len(answer) != 1:
        return answer
    value = answer[0].data if answer[0].text is None else answer[0].text
    if value is None or names_its_question(answer[0]):
        return answer
    fitting = []
    for part in question.parts:
        for interrupt_id in _strands_interrupts(part):
            fitting.append(Part(data={"interruptResponse": {"interruptId": interrupt_id, "response": value}}))
        if call := _adk_call(part):
            reply = {"id": call["id"], "name": call["name"], "response": _adk_response(value, call)}
            fitting.append(Part(data=reply, metadata={ADK_KIND: "function_response"}))
    return fitting or answer


def _adk_response(value: Any, call: dict[str, Any]) -> Any:
    if not isinstance(value, dict):
        return {"result": value}
    return value["response"] if value.get("id") == call["id"] and "response" in value else value


def _strands_interrupts(part: Part) -> list[Any]:
    listed = part.data.get("interrupts") if isinstance(part.data, dict) else None
    interrupts = listed if isinstance(listed, list) else []
    return [each["interruptId"] for each in interrupts if isinstance(each, dict) and "interruptId" in each]


def _adk_call(part: Part) -> dict[str, Any] | None:
    is_call = (part.metadata or {}).get(ADK_KIND) == "function_call"
    return part.data if is_call and isinstance(part.data, dict) and part.data.keys() >= {"id", "name"} else None
