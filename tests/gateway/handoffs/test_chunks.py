import base64
import random

import pytest

from handoff import errors
from handoff.gateway.base.redaction import redact_pieces, redact_text

TOKEN = "ghp_" + "Zq7Lm2Xv9Rt4Kb8Nw3Yc6Hd1Jf5Gs0Pa2Ue7"
KEY_LINES = [base64.b64encode(random.Random(line).randbytes(48)).decode() for line in range(3)]
KEY = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])


def chunk(part, artifact_id="result"):
    return [{"artifact_id": artifact_id, "parts": [part], "append": True, "last_chunk": False}]


@pytest.fixture
async def held(team):
    sent = await team.ana.create(goal="Write it up")
    await team.ben.resume(sent)
    return sent


@pytest.mark.parametrize(
    ("text", "secret"),
    [(TOKEN, TOKEN), ("DB_PASSWORD=Xk29vLq8Zr", "Xk29vLq8Zr"), (KEY, "".join(KEY_LINES))],
    ids=["token", "password", "key"],
)
def test_no_cut_leaves_a_piece_of_a_secret(text, secret):
    whole = f"Use {text}\nfor now."
    for cut in range(1, len(whole)):
        seen = "".join(redact_pieces([redact_text(whole[:cut]), redact_text(whole[cut:])], 4096))
        assert seen.startswith("Use "), cut
        assert seen.endswith("\nfor now."), cut
        assert [at for at in range(len(secret) - 4) if secret[at : at + 5] in seen] == [], (cut, seen)


@pytest.mark.parametrize("size", [3, 30])
async def test_a_streamed_secret_is_not_kept(database, team, held, sql, size):
    text = f"Log in with {TOKEN}. Keep it safe."
    for at in range(0, len(text), size):
        await team.ben.attach(held, artifacts=chunk(text[at : at + size]))

    assert (await team.ana.get(held)).result == "Log in with [REDACTED:github_token]. Keep it safe."
    assert "ghp" not in str(sql("select artifact from artifacts"))


async def test_file_chunks_that_join_into_a_secret_are_refused(team, held):
    first, second = ({"raw": base64.b64encode(half.encode()).decode()} for half in (TOKEN[:12], TOKEN[12:]))
    await team.ben.attach(held, artifacts=chunk(first, "file"))
    with pytest.raises(errors.InvalidInput, match="likely secret"):
        await team.ben.attach(held, artifacts=chunk(second, "file"))


async def test_a_repeated_chunk_is_added_once(team, held):
    for key in ("one", "one", "two"):
        await team.ben.attach(held, artifacts=chunk("la "), idempotency_key=key)
    assert (await team.ana.get(held)).result == "la la "


@pytest.mark.parametrize("written", [None, "Cy's text"])
async def test_an_earlier_holders_partial_result_is_set_aside(database, team, held, clock, written):
    await team.ben.attach(held, artifacts=chunk("Ben's half"))
    clock.advance(hours=3)
    await team.cy.resume(held)
    if written:
        await team.cy.attach(held, artifacts=chunk(written))
    await team.cy.complete(held)

    seen = await team.ana.get(held)
    assert seen.result == written
    assert [(each.artifact_id, each.parts[0].text) for each in seen.artifacts] == [("earlier-result", "Ben's half")]
    assert not any(each.append for step in (await team.ana.steps(held, after=0)).items for each in step.artifacts)


async def test_a_holder_who_carries_on_after_a_lapse_keeps_their_result(team, held, clock):
    await team.ben.attach(held, artifacts=chunk("First half, "))
    clock.advance(hours=3)
    await team.ben.attach(held, artifacts=chunk("second half"))
    await team.ben.complete(held)
    assert (await team.ana.get(held)).result == "First half, second half"
