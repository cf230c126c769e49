import asyncio
import json
import shutil
import stat
from contextlib import closing
from dataclasses import replace

import pytest

from handoff.gateway.admin import snapshot, table_list
from handoff.gateway.admin.backup import load, save
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Conflict, InvalidInput, Misconfigured
from handoff.gateway.base.settings import Settings
from handoff.gateway.store import schema
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.keys import Key
from handoff.gateway.store.schema import REVISIONS
from tests.gateway.team import Member, Team

GOAL = 'Fix the "zebrafish" 字\u2028 100% \\ test'


@pytest.fixture(params=["to sqlite", "to postgresql"])
def target(request, tmp_path):
    url = request.getfixturevalue("postgresql").new_database() if request.param == "to postgresql" else None
    return Settings(tmp_path / "new", database_url=url)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A folder with a store's `key`, its `backup` and its `export`."""
    settings = Settings(tmp_path_factory.mktemp("saved"))

    async def fill():
        async with Gateway(settings) as gateway:
            await Team(gateway).owner.create(goal=GOAL)

    asyncio.run(fill())
    save(settings, settings.home / "export", encrypted=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "_CHUNK_BYTES", 300)
        save(settings, settings.home / "backup", encrypted=True)
    return settings.home


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path, revision, rows, key):
    counts = {table: 0 for table, _ in rows}
    path.write_bytes(b"".join(snapshot.write_lines({"revision": revision, "created_at": "2026"}, rows, counts, key)))


async def test_a_backup_taken_under_load_restores_whole(database, settings, team, gateway, target, tmp_path):
    token = (await team.owner.token_create(subject="dee", project_id="shop")).token
    await team.ana.create(goal=GOAL, message="axolotl")
    await team.ana.delete(await team.ana.create(goal="Gone"))
    acknowledged = []

    async def work():
        while not backing_up.done():
            sent = await team.ana.create(goal=f"Task {len(acknowledged)}", message="Hello")
            acknowledged.append(sent)
            await team.ben.resume(sent)

    async def back_up():
        while len(acknowledged) < 5:
            await asyncio.sleep(0.005)
        before = list(acknowledged)
        await asyncio.to_thread(save, settings, tmp_path / "backup", encrypted=True)
        return before

    backing_up = asyncio.create_task(back_up())
    before, _ = await asyncio.gather(backing_up, work())
    assert len(acknowledged) > len(before)
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600

    counts = load(target, tmp_path / "backup", settings.home / "key")

    assert counts["handoffs"] - 1 == counts["versions"] == counts["messages"]
    async with Gateway(target) as restored:
        owner, dee = Team(restored).owner, Member(restored, await restored.authenticate(token, "http"))
        assert [(await dee.get(sent)).handoff_id for sent in before] == [sent.handoff_id for sent in before]
        assert await dee.finds("zebrafish") == await dee.finds("axolotl") == await team.ana.finds("zebrafish") != []
        assert restored.secret("signing") == gateway.secret("signing")
        assert restored._store.key.unseal("credential", gateway._store.key.seal("credential", b"x")) == b"x"
        await dee.create(goal="Life goes on")
        verdict = await owner.audit_verify()
        assert verdict.intact and verdict.checked > counts["events"]


async def test_an_export_moves_a_store_row_for_row(saved, target, tmp_path):
    target = replace(target, encryption_key=(saved / "key").read_text().strip())
    load(target, saved / "export")
    save(target, tmp_path / "again", encrypted=False)

    before, after = read(saved / "export")[1:-1], read(tmp_path / "again")[1:-1]
    assert {line["table"] for line in before if line not in after} == {"keys", "log_head"}
    added = [line["row"]["action"] for line in after if line not in before and line["table"] == "events"]
    assert added == ["store_import", "store_export"]
    assert target.encryption_key not in (saved / "export").read_text()

    with pytest.raises(Conflict, match="store here already"):
        load(target, saved / "backup")
    async with Gateway(target) as gateway:
        assert (await Team(gateway).owner.audit_verify()).intact


async def test_a_later_release_migrates_a_store_and_a_snapshot_alike(saved, target, tmp_path, monkeypatch):
    later = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "0999_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '0999', '{REVISIONS[-1]}'\n"
        "def upgrade(): op.execute(\"UPDATE handoffs SET goal = 'Migrated'\")"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", later)
    monkeypatch.setattr(schema, "REVISIONS", (*REVISIONS, "0999"))

    load(target, saved / "backup", saved / "key")

    for store in (Settings(shutil.copytree(saved, tmp_path / "kept")), target):
        async with Gateway(store) as gateway:
            assert [found.goal for found in (await Team(gateway).owner.list()).items] == ["Migrated"]
            assert (await Team(gateway).owner.audit_verify()).intact


def test_a_load_that_fails_at_its_last_step_leaves_the_store_empty(saved, target, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(table_list.memory_index, "rebuild", lambda write: 1 / 0)
        load(target, saved / "backup", saved / "key")
    assert load(target, saved / "backup", saved / "key")["handoffs"] == 1


def without_first_chunk(data):
    start = len(snapshot.MAGIC) + 48
    return data[:start] + data[start + 4 + int.from_bytes(data[start : start + 4]) :]


@pytest.mark.parametrize(
    ("kind", "spoil", "cause"),
    [
        ("backup", lambda data: data[:-1], "cut short"),
        ("backup", lambda data: data[: len(snapshot.MAGIC) + 20], "cut short"),
        ("backup", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "edited or damaged"),
        ("backup", without_first_chunk, "edited or damaged"),
        ("backup", lambda data: data + b"more", "damaged"),
        ("export", lambda data: data[:-20], "cut short"),
        ("export", lambda data: b"".join(data.splitlines(True)[:-1]), "cut short"),
        ("export", lambda data: data.replace(b"zebrafish", b"zebrafist"), "edited or damaged"),
        ("export", lambda data: data + data, "more lines after its end"),
        ("export", lambda data: data.replace(f'"{REVISIONS[-1]}"'.encode(), b'"9999"', 1), "newer release"),
        ("export", lambda data: b"", "not a Handoff backup"),
        ("export", lambda data: b"\x89PNG\xff\n", "not a Handoff backup"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(saved, settings, tmp_path, kind, spoil, cause):
    (tmp_path / "bad").write_bytes(spoil((saved / kind).read_bytes()))
    with pytest.raises(InvalidInput, match=f"/bad .*{cause}"):
        load(settings, tmp_path / "bad", saved / "key")
    assert not settings.home.exists()


@pytest.mark.parametrize("kind", ["backup", "export"])
def test_a_wrong_or_missing_key_is_named_and_changes_nothing(saved, settings, kind):
    with pytest.raises(InvalidInput, match="made with another key"):
        load(replace(settings, encryption_key="0" * 64), saved / kind)
    with pytest.raises(Misconfigured, match="--key-file"):
        load(settings, saved / kind)
    assert not settings.home.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_was_saved_again_on_windows_still_reads(saved, settings, tmp_path, encoding):
    text = "".join(json.dumps(dict(reversed(line.items()))) + "\r\n" for line in read(saved / "export")) + "\r\n"
    (tmp_path / "export").write_bytes(text.encode(encoding))
    assert load(settings, tmp_path / "export", saved / "key") == read(saved / "export")[-1]["counts"]


def test_binary_values_survive():
    rows, key = [("vectors", {"data": bytes(range(256))})], Key(b"key")
    lines = snapshot.write_lines({"revision": REVISIONS[0]}, rows, {"vectors": 0}, key)
    assert list(snapshot.SnapshotReader(map(bytes.decode, lines), key).rows()) == rows


def test_every_table_is_copied_or_built_again_and_none_has_a_sequence(postgresql, saved, settings):
    settings = replace(settings, database_url=postgresql.new_database())
    copied = load(settings, saved / "backup", saved / "key")
    with closing(find_database(settings).connect()) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()").fetchall()
        assert connection.execute("SELECT * FROM pg_sequences").fetchall() == []
    assert {name for (name,) in tables} == {*copied, *table_list.DERIVED_TABLES, "alembic_version"}


@pytest.mark.parametrize("encrypted", [True, False])
async def test_a_store_with_an_unlisted_table_is_not_saved(database, gateway, settings, sql, tmp_path, encrypted):
    sql("CREATE TABLE invoices (total INTEGER)")
    with pytest.raises(Misconfigured, match="would leave out: invoices"):
        save(settings, tmp_path / "out", encrypted=encrypted)
    assert not (tmp_path / "out").exists()


def test_saving_replaces_only_a_snapshot_and_only_when_told_and_when_whole(saved, tmp_path, monkeypatch):
    settings, path = Settings(saved), tmp_path / "out"
    save(settings, path, encrypted=False)
    with pytest.raises(InvalidInput, match="--force"):
        save(settings, path, encrypted=True)
    with pytest.raises(InvalidInput, match="not a backup or an export"):
        save(settings, saved / "key", encrypted=True, force=True)
    save(settings, path, encrypted=True, force=True)
    whole = path.read_bytes()

    monkeypatch.setattr(snapshot, "_trailer", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        save(settings, path, encrypted=True, force=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [whole]


def test_saving_never_makes_a_store_or_mistakes_the_local_one_for_a_remote_one(saved, settings, tmp_path):
    with pytest.raises(Misconfigured, match="no key in"):
        save(settings, tmp_path / "out", encrypted=True)
    with pytest.raises(Misconfigured, match="no store here"):
        save(replace(settings, encryption_key="0" * 64), tmp_path / "out", encrypted=True)
    with pytest.raises(Misconfigured, match="HANDOFF_URL"):
        save(Settings(saved, url="https://handoff.example.com"), tmp_path / "out", encrypted=True)
    assert not (tmp_path / "out").exists()
