from tests.across_doors.staging import Sample


def _about(needs, gives, **arguments):
    return [Sample("for approval", lambda work: {"handoff_id": work.reference, **arguments}, needs, gives)]


SAMPLES = {
    "agent_usage": [Sample("for approval", lambda work: {"project_id": work.project_id}, "reader")],
    "approval_list": [Sample("for approval", lambda work: {"project_id": work.project_id}, "reader")],
    "approval_get": _about("reader", {}),
    "approval_grant": [
        Sample(
            "for approval",
            lambda work: {"handoff_id": work.reference, "digest": work.digest},
            "admin",
            {"state": "open"},
        )
    ],
    "approval_refuse": _about("admin", {"state": "declined"}, reason="Not this week"),
}

NOT_OVER_MCP = set(SAMPLES)
