"""What setting up, or removing, would change. A harness with one bad file is left alone altogether."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from handoff.adapters.harnesses.catalog import HARNESSES, Harness
from handoff.adapters.harnesses.files import SettingsFile
from handoff.adapters.harnesses.launcher import Launcher
from handoff.adapters.harnesses.parts import Part, Server, WholeFile
from handoff.gateway.errors import Misconfigured


@dataclass
class Plan:
    harness: Harness
    files: list[SettingsFile] = field(default_factory=list)
    """Those that change."""
    fault: str | None = None

    def apply(self) -> None:
        try:
            for file in self.files:
                file.write()
        except Misconfigured as error:
            self.fault = error.message


def plan(harnesses: Sequence[Harness], launcher: Launcher, *, remove: bool = False) -> list[Plan]:
    # Several harnesses share one folder of skills: the first to come writes it, and the last to go removes it.
    staying = [other for other in HARNESSES if remove and other not in harnesses and is_set_up(other, launcher)]
    settled = {part.path for other in staying for part in other.parts(launcher)}
    plans = []
    for harness in harnesses:
        parts = [part for part in harness.parts(launcher) if part.path not in settled]
        try:
            files = changed_files(parts, remove=remove)
            for file in files:
                file.check_writable()
        except Misconfigured as error:
            plans.append(Plan(harness, fault=error.message))
        else:
            plans.append(Plan(harness, files))
            settled |= {part.path for part in parts}
    return plans


def changed_files(parts: Sequence[Part], *, remove: bool = False) -> list[SettingsFile]:
    files: dict[Path, SettingsFile] = {path: SettingsFile(path) for path in dict.fromkeys(part.path for part in parts)}
    for part in parts:
        (part.remove if remove else part.add)(files[part.path])
    changed = [file for file in files.values() if file.changes]
    for file in changed:
        if (file.text or "").strip() in ("", "{}") and file.text is not None and not file.path.is_symlink():
            file.text = None
    return changed


def is_set_up(harness: Harness, launcher: Launcher) -> bool:
    """Even in part, or by another installation."""
    own = [part for part in harness.table(harness.folder, launcher) if not isinstance(part, WholeFile)]
    with suppress(Misconfigured):
        return bool(changed_files(own, remove=True)) or any(
            SettingsFile(part.path).get(part.keys) for part in own if isinstance(part, Server)
        )
    return True
