import io


def test_an_owner_sets_up_a_team_and_offboards_someone(handoff, monkeypatch):
    def said(*words):
        finished = handoff(*words)
        assert finished.status == 0, finished
        return finished.out

    said("project", "create", "Web")
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("a@corp.com\r\nBo <B@corp.com>; c@corp.com\r\n".encode("utf-16")))
    )
    said("member", "add", "-", "ana", "--group", "corp:cn=eng,dc=corp")
    said("member", "remove", "c@corp.com")
    assert [line.split()[:3] for line in said("member", "list").splitlines()[1:]] == [
        ["ana", "member", "writer"],
        ["owner", "member", "admin"],
        ["corp:cn=eng,dc=corp", "group", "writer"],
        ["a@corp.com", "invitation", "writer"],
        ["b@corp.com", "invitation", "writer"],
    ]
    assert said("project", "list").splitlines()[1].split() == ["web", "admin", "team", "2", "Web"]

    for name in ("laptop", "ci"):
        said("token", "create", "--subject", "ana", "--name", name)
    token_id = next(line for line in said("token", "list").splitlines() if "laptop" in line).split()[0]
    assert token_id in said("token", "revoke", token_id)
    assert "ended 1 token(s)" in said("admin", "offboard", "ana")


def test_a_group_of_an_unknown_provider_is_pointed_out(handoff, monkeypatch):
    monkeypatch.setenv("HANDOFF_SSO_NAME", "corp")
    monkeypatch.setenv("HANDOFF_SSO_ISSUER", "https://login.example.test")
    monkeypatch.setenv("HANDOFF_SSO_CLIENT_ID", "handoff")
    handoff("project", "create", "web")
    added = handoff("member", "add", "--group", "okta:staff", "--group", "corp:staff")
    assert added.err == "Note: Nobody can be in okta:staff: a group starts with corp here.\n"
