from uuid import uuid4

from tests.across_doors.staging import Sample


def _a_new_agent(work):
    agents = {f"declared-{uuid4().hex[:8]}": {"max_daily": 5}}
    return {"project_id": work.project_id, "projects": {work.project_id: {"agents": agents}}}


SAMPLES = {
    "apply": [Sample("open", _a_new_agent, "admin", {"project_ids": ["team"]})],
    "apply_export": [Sample("open", lambda work: {"project_id": work.project_id}, "admin")],
}

NOT_OVER_MCP = set(SAMPLES)
