"""Looking after the store. These commands need its key, and never go through a gateway."""

from pathlib import Path

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Run", admin="Look after the store and the people who use it.")

_PATH = click.Path(path_type=Path)
_file = click.argument("file", type=_PATH)
_force = click.option("--force", is_flag=True, help="Replace an earlier backup or export of this name.")
_key_file = click.option("--key-file", type=_PATH, help="The key that FILE was made with, if it is not this store's.")


@family.command("admin backup", agent=False)
@_file
@_force
def backup(run: Invocation, file: Path, force: bool) -> None:
    """Write the whole store to an encrypted file, even while it is served."""
    _save(run, file, encrypted=True, force=force)
    run.advise("Restoring it takes the store's present key. Keep a copy of that somewhere else.")


@family.command("admin restore", agent=False)
@_file
@_key_file
def restore(run: Invocation, file: Path, key_file: Path | None) -> None:
    """Load a backup into a new store, on either database."""
    _load(run, file, key_file)


@family.command("admin export", agent=False)
@_file
@_force
def export(run: Invocation, file: Path, force: bool) -> None:
    """Write the whole store as plain JSON Lines."""
    _save(run, file, encrypted=False, force=force)
    run.advise("Whoever has this file can read every handoff in it. Importing it takes the store's present key.")


@family.command("admin import", agent=False)
@_file
@_key_file
def import_(run: Invocation, file: Path, key_file: Path | None) -> None:
    """Load an export into a new store, on either database."""
    _load(run, file, key_file)


@family.command("admin rotate-key", agent=False)
@click.option("--new-key-file", type=_PATH, help="A file with the new key; or set HANDOFF_NEW_ENCRYPTION_KEY.")
def rotate_key(run: Invocation, new_key_file: Path | None) -> None:
    """Change the store's key. If it is interrupted, run it again.

    Where the key is kept in the home folder, a new one is made unless you give it.
    """
    from handoff.gateway.admin import rotation

    rotated = rotation.rotate_key(run.settings, new_key_file)
    if run.as_json:
        terminal.say_json({name: str(value) for name, value in rotated._asdict().items() if value})
    elif rotated.key_file:
        terminal.say(f"The store now has the key in {rotated.key_file}. Keep a copy of it somewhere else.")
    else:
        terminal.say("The store now has the new key. Set HANDOFF_ENCRYPTION_KEY to it wherever a gateway starts.")
    kept = f", which is in {rotated.old_key_file}. Move that file somewhere safe" if rotated.old_key_file else ""
    run.advise(f"Earlier backups and exports need the old key{kept}. Take a new backup now.")


def _save(run: Invocation, file: Path, *, encrypted: bool, force: bool) -> None:
    from handoff.gateway.admin.backup import save

    if str(file) == "-":
        raise click.UsageError("Give a file's name: a snapshot is not written to standard output.")
    _report(run, "Wrote {} to", file, save(run.settings, file.expanduser(), encrypted=encrypted, force=force))


def _load(run: Invocation, file: Path, key_file: Path | None) -> None:
    from handoff.gateway.admin.backup import load

    _report(run, "Loaded {} from", file, load(run.settings, file.expanduser(), key_file))
    if key_file and not run.settings.encryption_key:
        run.advise(f"This store's key is in {run.settings.home / 'key'}. Keep a copy of it somewhere else.")


def _report(run: Invocation, words: str, file: Path, counts: dict[str, int]) -> None:
    if run.as_json:
        terminal.say_json({"file": str(file), "rows": counts})
    else:
        rows = f"{sum(counts.values()):,} rows (handoffs: {counts['handoffs']:,}, audit events: {counts['events']:,})"
        terminal.say(f"{words.format(rows)} {file}.")
