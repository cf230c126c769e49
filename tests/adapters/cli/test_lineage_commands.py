def test_a_chain_is_traced_and_compared(handoff, either_backend, tmp_path):
    (tmp_path / "a.json").write_text('{"goal": "Plan", "next_steps": ["Read"]}')
    (tmp_path / "b.json").write_text('{"goal": "Build", "next_steps": ["Read", "Write"]}')
    first = handoff("create", "a.json", "--json").json["code"]
    second = handoff("create", "b.json", "--supersedes", first, "--json").json["code"]

    titles = [line for line in handoff("trace", second).out.splitlines() if line[0] in "o@"]
    assert titles == [f"o {first} superseded: Plan", f"@ {second} open: Build"]
    assert "  n0 --> n1" in handoff("trace", first, "--mermaid").out
    assert handoff("trace", first, "--limit", "1", "--json").json["cut"]
    assert handoff("diff", second).out.endswith("goal:\n  - Plan\n  + Build\nnext_steps:\n  + Write\n")
