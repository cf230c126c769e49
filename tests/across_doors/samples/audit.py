from tests.across_doors.staging import Sample, on

SAMPLES = {
    "audit": [*on("open", "reader", {}), Sample("open", lambda work: {"project_id": work.project_id}, "admin")],
    "audit_verify": on("open", "reader", {"intact": True}),
}

NOT_OVER_MCP = set(SAMPLES)
