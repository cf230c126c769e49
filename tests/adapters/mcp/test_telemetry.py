import logging

import httpx
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

CONTENT = "zanzibar"
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"


@pytest.fixture
def spans():
    if not isinstance(trace.get_tracer_provider(), TracerProvider):
        trace.set_tracer_provider(TracerProvider())
    exporter = InMemorySpanExporter()
    trace.get_tracer_provider().add_span_processor(SimpleSpanProcessor(exporter))
    yield exporter.get_finished_spans
    exporter.shutdown()


@pytest.fixture
def send(served):
    with httpx.Client(headers={"Authorization": f"Bearer {served.token('ana')}"}) as http:
        yield lambda **message: http.post(f"{served.url}/mcp", json={"jsonrpc": "2.0", **message})


def test_an_operation_is_one_span_in_the_callers_trace(send, spans):
    meta = {"traceparent": f"00-{TRACE_ID}-00f067aa0ba902b7-01"}
    send(id=1, method="tools/call", params={"name": "memory_handoff_search", "_meta": meta})

    [span] = spans()
    assert (span.name, span.context.trace_id) == ("tools/call memory_handoff_search", int(TRACE_ID, 16))
    assert {
        "mcp.method.name": "tools/call",
        "jsonrpc.request.id": "1",
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "memory_handoff_search",
        "handoff.operation": "search",
    }.items() <= dict(span.attributes).items()


def test_no_span_or_log_quotes_a_request(send, spans, caplog, monkeypatch):
    def broken(*arguments):
        raise RuntimeError(CONTENT)

    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr("handoff.adapters.mcp.prompts.get_prompt", broken)

    send(id=1, method="tools/call", params={"name": "memory_handoff_create", "arguments": {"goal": CONTENT}})
    send(id=1, method="tools/call", params={"name": "memory_handoff_get", "arguments": {"handoff_id": f"{CONTENT}!"}})
    send(id=1, method="tools/call", params={"name": CONTENT, "arguments": CONTENT})
    send(id=1, method="resources/read", params={"uri": f"handoff://handoffs/{CONTENT}"})
    send(id=1, method=CONTENT)
    send(method=CONTENT)
    send(id=[CONTENT], goal=CONTENT)
    fault = send(id=1, method="prompts/get", params={"name": "create_handoff"})

    assert CONTENT not in fault.text
    assert "RuntimeError in:" in caplog.text
    assert CONTENT not in caplog.text
    assert spans()
    assert CONTENT not in "".join(span.to_json() for span in spans())
