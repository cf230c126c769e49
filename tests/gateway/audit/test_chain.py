import pytest

from handoff.gateway.base.errors import Forbidden, InvalidInput


@pytest.mark.parametrize(
    ("tampering", "first_bad", "word"),
    [
        ("UPDATE events SET subject = 'cy' WHERE seq = 5", 5, "edited"),
        ("UPDATE events SET subject = x'ff' WHERE seq = 5", 5, "edited"),
        ("DELETE FROM events WHERE seq IN (5, 6)", 5, "missing"),
        ("DELETE FROM events WHERE seq < 4", 1, "missing"),
        (
            "UPDATE events SET seq = -seq WHERE seq IN (5, 6); UPDATE events SET seq = 11 + seq WHERE seq < 0",
            5,
            "moved",
        ),
        ("DELETE FROM events WHERE seq > 8", 9, "cut off"),
        ("INSERT INTO events (seq, at, action, hash) VALUES (0, 0, 'read', '')", 0, "forged"),
        (
            "INSERT INTO checkpoints SELECT seq, 1, hash, hash FROM events WHERE seq = 4;"
            "DELETE FROM events WHERE seq <= 4",
            1,
            "did not prune",
        ),
    ],
)
async def test_tampering_is_shown_at_its_first_event(team, sql, tampering, first_bad, word):
    for statement in tampering.split(";"):
        sql(statement)
    verdict = await team.owner.audit_verify()
    assert (verdict.intact, verdict.first_bad_seq, verdict.head) == (False, first_bad, None)
    assert word in verdict.problem


async def test_a_head_kept_elsewhere_shows_a_rollback_even_after_the_log_grows_again(team, sql):
    await team.ana.create(goal="G")
    head = (await team.owner.audit_verify()).head
    await team.ana.create(goal="G")
    assert (await team.owner.audit_verify(head=head)).intact

    seq = int(head.partition(":")[0])
    sql(f"DELETE FROM events WHERE seq >= {seq}")
    sql(f"UPDATE log_head SET (seq, hash) = (SELECT seq, hash FROM events WHERE seq = {seq - 1})")
    assert (await team.owner.audit_verify()).intact
    assert "cut off" in (await team.owner.audit_verify(head=head)).problem
    await team.join("dee")
    assert "rolled back" in (await team.owner.audit_verify(head=head)).problem
    with pytest.raises(InvalidInput, match="SEQ:HASH"):
        await team.owner.audit_verify(head="7")


async def test_the_whole_log_is_for_the_owner_and_a_handoffs_events_for_its_readers(team, sql):
    sent = await team.ana.create(goal="G")
    with pytest.raises(Forbidden):
        await team.adam.audit_verify()
    assert (await team.rita.audit_verify(sent)).intact
    sql("UPDATE events SET subject = 'cy' WHERE action = 'create'")
    assert not (await team.rita.audit_verify(sent)).intact
