from tests.across_doors.staging import Sample, on

SAMPLES = {
    "explain": [
        *on("open", "reader", {"about": "handoff", "handoffs_read": 1}),
        Sample("open", lambda work: {"project_id": work.project_id}, "reader", {"about": "project"}),
    ],
    "graph_changes": [Sample("open", lambda work: {"project_id": work.project_id, "limit": 2}, "reader")],
}

NOT_OVER_MCP = {"graph_changes"}
