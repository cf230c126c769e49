from tests.across_doors.staging import Sample


def _in_project(needs, **arguments):
    return [Sample("open", lambda work: {"project_id": work.project_id, **arguments}, needs)]


def _about_member(needs, gives, **arguments):
    def about(work):
        return {"subject": work.reference, "project_id": work.project_id, **arguments}

    return [Sample("with a member", about, needs, gives)]


SAMPLES = {
    "project_create": [Sample("open", lambda work: {"name": f"Team {work.code}"}, "owner", {"kind": "team"})],
    "project_list": _in_project("reader"),
    "member_add": [
        *_about_member("admin", {"project_id": "team"}, role="reader"),
        *_in_project("admin", email="dee@example.com", group="corp:pilots"),
    ],
    "member_list": _in_project("reader"),
    "member_remove": _about_member("admin", {"project_id": "team"}),
    "token_list": _in_project("reader"),
    "token_revoke": [
        Sample("with a token", lambda work: {"token_id": work.reference}, "owner"),
        *_about_member("owner", {}),
    ],
    "offboard": _about_member("owner", {"tokens": 1, "projects": ["team"]}),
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
