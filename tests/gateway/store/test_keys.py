import stat
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import load_settings
from tests.gateway.team import Team


async def save(settings):
    """Every goal in the store, after saving one more."""
    async with Gateway(settings) as gateway:
        await Team(gateway).owner.create(goal="Saved")
        return await Team(gateway).owner.finds()


async def test_no_packet_text_is_readable_in_the_embedded_files(team, settings):
    sent = await team.ana.create(goal="zebrafish", name="zebrafish", summary="zebrafish " * 5000, message="zebrafish")
    assert await team.ana.finds("zebrafish") == ["zebrafish"]

    files = {path.name: path for path in settings.home.iterdir()}
    assert files["handoff.db-wal"].stat().st_size > 50_000
    for path in files.values():
        assert not any(text in path.read_bytes() for text in (b"zebrafish", sent.code.encode(), b"SQLite format"))
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(settings.home.stat().st_mode) == 0o700


async def test_a_wrong_or_missing_key_is_refused_and_the_right_one_still_works(database, settings):
    await save(settings)
    key_file = settings.home / "key"
    key = key_file.read_text()

    with pytest.raises(Misconfigured, match="key does not open this store"):
        Gateway(replace(settings, encryption_key="0" * 64))
    key_file.write_text("")
    with pytest.raises(Misconfigured, match="too short"):
        Gateway(settings)
    key_file.unlink()
    with pytest.raises(Misconfigured, match="its key is missing"):
        Gateway(settings)

    assert not key_file.exists()
    assert await save(replace(settings, encryption_key=key.strip())) == ["Saved", "Saved"]


@pytest.mark.parametrize("key", ["ab" * 32, "a long passphrase, with 'quotes' and 字"])
async def test_a_key_from_the_environment_is_never_written_down(tmp_path, key):
    settings = load_settings({"HANDOFF_ENCRYPTION_KEY": key, "HANDOFF_HOME": str(tmp_path)})
    await save(settings)
    assert await save(settings) == ["Saved", "Saved"]
    assert [path.name for path in tmp_path.iterdir()] == ["handoff.db"]
