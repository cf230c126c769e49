from datetime import UTC, datetime
from uuid import uuid4

from tests.across_doors.staging import Sample


def batch(work):
    step = {"observation_id": uuid4().hex, "session_id": "matrix", "agent": "lathe", "kind": "prompt"}
    return {"project_id": work.project_id, "observations": [step | {"at": datetime.now(UTC).isoformat()}]}


def unused_session(work):
    return {"project_id": work.project_id, "session_id": "unused"}


SAMPLES = {
    "observation_add": [Sample("open", batch, "writer", {"added": 1})],
    "observation_list": [Sample("open", unused_session, "reader", {"items": []})],
    "observation_remove": [Sample("open", unused_session, "writer", {"removed": 0})],
}

NOT_OVER_MCP = set(SAMPLES)
