"""What a model is shown."""

import json

import pytest
from jsonschema import Draft202012Validator

from handoff.adapters.mcp.handoff_tools import CREATE, HANDOFF_TOOLS
from handoff.adapters.mcp.memory import MEMORY_TOOLS
from handoff.gateway.engine.validation import validate_and_redact
from handoff.gateway.handoffs.packet import Packet

DEFINITIONS = [tool.definition for tool in HANDOFF_TOOLS]


def walk(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else ())):
        yield from walk(inner)


def example(schema):
    if "properties" in schema:
        return {name: example(inner) for name, inner in schema["properties"].items()}
    if "items" in schema:
        return [example(schema["items"])]
    return schema.get("enum", [{"string": "2d", "integer": 200, "number": 0.5, "boolean": False}[schema["type"]]])[0]


def test_the_first_five_tools_cost_a_model_at_most_8_kb():
    shown = "".join(tool.name + tool.description + json.dumps(tool.input_schema) for tool in DEFINITIONS[:5])
    listed = "".join(tool.model_dump_json(by_alias=True, exclude_none=True) for tool in DEFINITIONS[:5])

    assert len(shown.encode()) <= 8000
    assert len(listed.encode()) <= 12_500


@pytest.mark.parametrize("tool", DEFINITIONS + [tool.definition for tool in MEMORY_TOOLS], ids=lambda tool: tool.name)
def test_schemas_are_flat_enough_for_every_vendor(tool):
    for schema in (tool.input_schema, tool.output_schema):
        Draft202012Validator.check_schema(schema)
        for part in walk(schema):
            assert part.keys() <= {"type", "properties", "items", "required", "enum", "description"}
            assert isinstance(part["type"], str)
            assert (part["type"] == "array") == ("items" in part)
            assert set(part.get("required", ())) <= part.get("properties", {}).keys()
    assert all(part["properties"] for part in walk(tool.input_schema) if part["type"] == "object")


@pytest.mark.parametrize("tool", HANDOFF_TOOLS + MEMORY_TOOLS, ids=lambda tool: tool.name)
def test_whatever_a_schema_offers_is_taken_as_it_is(tool, settings):
    arguments = example(tool.definition.input_schema)
    arguments.pop("action", None)
    arguments.pop("result", None)  # Another name for `text`.
    for file in arguments.get("files", ()):  # It takes one kind of content.
        del file["raw"], file["url"]

    assert validate_and_redact(tool.operation.request, arguments, settings).notices == []


def test_a_new_packet_field_is_shown_or_left_out_on_purpose():
    assert Packet.model_fields.keys() - CREATE.arguments.keys() == {"status", "extra"}


def test_only_reads_claim_to_be_reads():
    hints = {tool.name: tool.annotations for tool in DEFINITIONS}

    writes = {name.removeprefix("memory_handoff_") for name in hints if not hints[name].read_only_hint}
    assert writes == {"create", "update", "resume", "agent_call"}
