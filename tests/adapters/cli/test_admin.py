import pytest


@pytest.mark.parametrize(("save", "load"), [("backup", "restore"), ("export", "import")])
def test_a_file_from_before_a_rotation_loads_with_the_old_key(handoff, monkeypatch, save, load):
    assert handoff("token", "create", "--subject", "ana", "--project", "zebrafish").status == 0
    rows = handoff("admin", save, "saved", "--json").json["rows"]
    rotated = handoff("admin", "rotate-key", "--json").json

    monkeypatch.setenv("HANDOFF_HOME", "new")
    refused = handoff("admin", load, "saved", "--key-file", rotated["key_file"])
    assert refused.status != 0 and "made with another key" in refused.err
    loaded = handoff("admin", load, "saved", "--key-file", rotated["old_key_file"])

    assert f"Loaded {sum(rows.values())} rows" in loaded.out
    assert "zebrafish" in handoff("project", "list").out
    trail = handoff("audit", "list").out
    assert f"store_{save}" in trail and f"store_{load}" in trail
