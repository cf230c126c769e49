from tests.across_doors.staging import Sample


def _calls(state, needs, gives, **arguments):
    return [Sample(state, lambda work: {"name": work.name, "project_id": work.project_id, **arguments}, needs, gives)]


SAMPLES = {
    "agent_add": _calls("open", "writer", {"kind": "local"}, skills=["pricing"]),
    "agent_get": _calls("listed", "reader", {"kind": "local"}),
    "agent_list": [Sample("listed", lambda work: {"project_id": work.project_id}, "reader")],
    "agent_call": [
        Sample(
            "listed",
            lambda work: {"agent": work.name, "message": "Well?", "project_id": work.project_id, "wait": 0},
            "writer",
            {"state": "open"},
        )
    ],
    "agent_remove": _calls("listed", "writer", {"project_id": "team"}),
}

NOT_OVER_MCP = set(SAMPLES) - {"agent_list", "agent_call"}
