from tests.across_doors.staging import Sample, lease_of, on

NOT_OVER_MCP = {"claim", "bulk_claim", "bulk_complete", "bulk_cancel", "bulk_retry"}


def _newest(state):
    def arguments(work):
        return {"project_id": work.project_id, "state": [state], "limit": 1}

    return [Sample(state, arguments, "writer", {"dry_run": False, "skipped": []})]


SAMPLES = {
    "gather": on("accepted", "reader", {"done": True}),
    "claim": [
        Sample(
            "open", lambda work: {"project_id": work.project_id, "unaddressed": True}, "writer", {"lease_seconds": 3600}
        )
    ],
    "bulk_claim": [
        Sample("open", lambda work: {"project_id": work.project_id, "unaddressed": True, "limit": 2}, "writer")
    ],
    "bulk_complete": [
        Sample(
            "accepted",
            lambda work: {"project_id": work.project_id, "items": [{"handoff_id": work.reference, **lease_of(work)}]},
            "writer",
        )
    ],
    "bulk_cancel": _newest("open"),
    "bulk_retry": _newest("cancelled"),
}
