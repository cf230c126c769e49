"""Questions as agent frameworks ask them. Strands and ADK take an answer only as data that names the question."""

from typing import Any

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.delivery.calls.api import ADK_KIND, names_its_question
from handoff.gateway.handoffs.messages import Message, Part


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
