"""Putting an agent behind the gateway tells its admin what to give to callers."""

ADD = ("agent", "add", "Word Counter", "http://127.0.0.1:9", "--project", "team")


def test_a_refused_address_names_the_file_that_allows_it_and_then_the_url_is_shown(handoff, tmp_path):
    handoff("project", "create", "team")
    refused = handoff(*ADD)
    assert refused.status == 1 and "allowed_outbound in config.toml" in refused.err

    (tmp_path / "home/config.toml").write_text('allowed_outbound = ["loopback"]\nport = 8123\n')
    assert "http://127.0.0.1:8123/agents/team/Word%20Counter\n" in handoff(*ADD).out


def test_the_url_is_under_the_public_url(handoff, monkeypatch):
    monkeypatch.setenv("HANDOFF_ALLOWED_OUTBOUND", "loopback")
    monkeypatch.setenv("HANDOFF_PUBLIC_URL", "https://gateway.test/")
    handoff("project", "create", "team")
    handoff(*ADD)
    assert "https://gateway.test/agents/team/Word%20Counter\n" in handoff("agent", "show", "Word Counter").out
