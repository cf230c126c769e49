from uuid import uuid4

from tests.across_doors.staging import Sample


def in_project(**arguments):
    return lambda work: {"project_id": work.project_id, **arguments}


def about(field, **arguments):
    return lambda work: {field: work.memory, **arguments}


def statement(work):
    return {"project_id": work.project_id, "content": f"Hangar {uuid4().hex} has a copper roof."}


def lesson(work):
    return {"project_id": work.project_id, "lessons": [f"Always grease gate {uuid4().hex} before a launch."]}


def correction(work):
    """A verdict alone stays on the caller's own trace, so a reader may give one."""
    return {"trace_id": work.memory, "helpful": False, "project_id": work.project_id, "correction": uuid4().hex}


SAMPLES = {
    "memory_remember": [Sample("open", statement, "writer", {"status": "active"})],
    "memory_get": [Sample("remembered", about("memory_id"), "reader", {"status": "active"})],
    "memory_list": [Sample("remembered", in_project(), "reader")],
    "memory_update": [Sample("remembered", about("memory_id", status="archived"), "writer", {"status": "archived"})],
    "memory_review": [Sample("proposed", about("memory_id", decision="approve"), "writer", {"trust": "verified"})],
    "memory_forget": [Sample("remembered", about("memory_id"), "writer")],
    "memory_recall": [Sample("remembered", in_project(query="zeppelin"), "reader")],
    "continuity_bootstrap": [Sample("remembered", in_project(), "reader")],
    "memory_reflect": [Sample("open", lesson, "writer")],
    "memory_conflicts": [Sample("contradicted", in_project(), "reader")],
    "memory_resolve_conflict": [
        Sample("contradicted", about("conflict_id", resolution="take_new"), "writer", {"resolution": "take_new"})
    ],
    "memory_trace": [Sample("recalled", about("trace_id"), "reader", {"query": "zeppelin"})],
    "memory_traces": [Sample("recalled", in_project(), "reader")],
    "memory_feedback": [Sample("recalled", correction, "writer")],
    "memory_cases": [Sample("open", in_project(), "reader")],
}

NOT_OVER_MCP = {"memory_get", "memory_list", "memory_review", "memory_conflicts", "memory_traces", "memory_cases"}
LEAVE_A_TRACE = {"memory_recall", "continuity_bootstrap"}
