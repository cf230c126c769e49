from tests.across_doors.staging import Sample


def _in_project(needs, **arguments):
    return [Sample("open", lambda work: {"project_id": work.project_id, **arguments}, needs, {"project_id": "team"})]


SAMPLES = {
    # A name reserved for examples is never resolved, so nothing leaves the machine.
    "webhook_add": _in_project("admin", url="https://hooks.example.com/team"),
    "webhook_list": _in_project("reader"),
    "webhook_remove": [
        Sample("hooked", lambda work: {"webhook_id": work.reference, "project_id": work.project_id}, "admin")
    ],
    "outbox_list": _in_project("reader"),
    "outbox_retry": _in_project("writer"),
}

NOT_OVER_MCP = set(SAMPLES)
