import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from handoff.gateway.admin.backup import load as restore
from handoff.gateway.admin.backup import save
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Forbidden
from handoff.gateway.base.settings import Settings
from handoff.gateway.memory.api import VECTOR_BACKLOG, VECTOR_STORE
from handoff.gateway.memory.assist import embed_backlog
from handoff.gateway.memory.embedding import load
from tests.gateway.team import Team
from tests.support.embedding import MODEL, require_model

CAR, LUNCH = "Ana drives a red car to work.", "Lunch is served at noon."
QUESTION = "Which vehicle is used for commuting?"  # It shares no word with either.


@pytest.fixture
def settings(settings):
    return replace(settings, embedding_model=require_model())


async def recalled(member, query=QUESTION, **fields):
    await embed_backlog(member.gateway, load(member.gateway.settings.embedding_model).encoder.id)
    reply = await member.memory_recall(query=query, **fields)
    assert not reply.notices
    return [item.content for item in reply.items]


async def test_a_record_is_found_by_its_meaning_and_only_by_those_who_may_read_it(database, team, sql):
    await team.ana.memory_remember(content=LUNCH)
    await team.ana.memory_remember(content=CAR)
    await team.ana.memory_remember(content="I ride a motorbike to the office.", scope="user")
    assert sql("SELECT count(*) FROM memory_vectors") == [(0,)]

    assert await recalled(team.ben) == [CAR]
    assert len(await recalled(team.ana)) == 2
    assert await recalled(team.olga) == []


async def test_with_no_server_each_recall_embeds_a_bounded_share_of_the_callers_records(team, sql, monkeypatch):
    for budget in ("_CATCH_UP_SECONDS", "_CATCH_UP_SECONDS_BESIDE_JOB"):
        monkeypatch.setattr(f"handoff.gateway.memory.vectors.{budget}", 0)
    await team.ana.memory_remember(content=LUNCH)
    await team.ana.memory_remember(content=CAR)
    await team.olga.memory_remember(content=LUNCH)

    first, second = [await team.ana.memory_recall(query=QUESTION) for _ in range(2)]

    assert [item.content for item in first.items] == [item.content for item in second.items] == [CAR]
    assert first.notices == ["1 record(s) are not embedded yet, and were matched by their words only."]
    assert second.notices == []
    assert sql("SELECT count(*) FROM memory_vectors") == [(2,)]


async def test_a_server_that_is_still_loading_the_model_recalls_by_words(team, settings, monkeypatch):
    await team.ana.memory_remember(content=CAR)
    loading = load(settings.embedding_model)
    monkeypatch.setattr(loading, "has_job", True)
    monkeypatch.setattr(loading, "encoder", None)

    for reply in (await team.ana.memory_recall(query="car"), await team.ana.continuity_bootstrap(query="car")):
        assert [item.content for item in reply.items] == [CAR]
        assert reply.notices == ["Recall matched words only: the embedding model is still loading."]


async def test_a_vector_follows_a_correction_and_is_erased_with_its_record(team, sql):
    saved = await team.ana.memory_remember(content=CAR)
    assert await recalled(team.ana) == [CAR]

    corrected = await team.ana.memory_update(memory_id=saved.memory_id, content=LUNCH)
    assert await recalled(team.ana) == []
    assert await recalled(team.ana, "When do we eat?") == [LUNCH]

    await team.ana.memory_forget(memory_id=corrected.memory_id)
    assert sql("SELECT count(*) FROM memory_vectors") == [(0,)]


async def test_a_record_forgotten_while_the_model_ran_gets_no_vector(team, gateway, sql):
    saved = await team.ana.memory_remember(content=CAR)
    (waiting,) = (await gateway.call(VECTOR_BACKLOG, team.owner.caller, {"model": "m"})).items
    await team.ana.memory_forget(memory_id=saved.memory_id)

    late = {"seq": waiting.seq, "fingerprint": waiting.fingerprint, "vector": "003c"}
    await gateway.call(VECTOR_STORE, team.owner.caller, {"model": "m", "items": [late]})

    assert sql("SELECT count(*) FROM memory_vectors") == [(0,)]
    with pytest.raises(Forbidden):
        await gateway.call(VECTOR_BACKLOG, team.adam.caller, {"model": "m"})


async def test_vectors_are_built_again_after_a_change_of_model_and_after_a_restore(team, settings, sql, tmp_path):
    await team.ana.memory_remember(content=CAR)
    await recalled(team.ana)
    sql("UPDATE memory_vectors SET model = 'an earlier one', vector = x'003c'")
    assert await recalled(team.ana) == [CAR]

    assert "memory_vectors" not in save(settings, tmp_path / "backup", encrypted=True)
    folder = shutil.copytree(Path(try_to_load_from_cache(MODEL, "tokenizer.json")).parent, tmp_path / "my model")
    target = Settings(tmp_path / "restored", embedding_model=str(folder))
    restore(target, tmp_path / "backup", settings.home / "key")
    load(str(folder)).wait(60)
    async with Gateway(target) as gateway:
        assert await recalled(await Team(gateway).join("ben")) == [CAR]


@pytest.mark.parametrize("files", [(), ("tokenizer.json",), ("tokenizer.json", "model.onnx")])
async def test_a_missing_or_broken_model_leaves_text_recall_working(settings, tmp_path, files):
    for name in files:
        (tmp_path / "model").mkdir(exist_ok=True)
        (tmp_path / "model" / name).write_text("nonsense")
    async with Gateway(replace(settings, embedding_model=str(tmp_path / "model"))) as gateway:
        ana = await Team(gateway).join("ana")
        await ana.memory_remember(content=CAR)
        reply = await ana.memory_recall(query="red car")

    assert [item.content for item in reply.items] == [CAR]
    assert "check `embedding_model`" in reply.notices[0]
