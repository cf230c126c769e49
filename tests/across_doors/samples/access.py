from tests.across_doors.staging import Sample

SAMPLES = {
    "whoami": [Sample("open", lambda work: {}, "anyone")],
    "project_link": [
        Sample(
            "open",
            lambda work: {"project_id": work.project_id, "repository": {"name": "hangar", "keys": ["root:1a2b"]}},
            "writer",
            {"project_id": "team"},
        )
    ],
    "token_create": [
        Sample("open", lambda work: {"subject": "dee", "project_id": work.project_id}, "owner", {"subject": "dee"})
    ],
}

NOT_OVER_MCP = set(SAMPLES)
