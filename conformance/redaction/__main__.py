"""Scores redaction on a folder of public files.

Clone Samsung/CredSweeper (1ed2ca5c) and praetorian-inc/noseyparker (2e6e7f36) into it. Into its ordinary/, clone
pallets/flask (2ac89889), bitnami-labs/sealed-secrets (86671a88), heartcombo/devise (7ca7ed9c), tigrish/devise-i18n
(6bc2678), obsessiondb/chkit (2eaaa5a), Enriquefft/post-shit-now (36936bf), Battlelamb/OpenHub (a2bd462) and
FSM1/cipher-box (e007f15b).
"""

import argparse
import pkgutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from conformance.redaction.corpora import HALVES, READERS, Case, read_cases

Finder = Callable[[str], Sequence[tuple[str, int, int]]]
# Alarms for a broken redactor, not targets.
MOST_MISSED = 0.6
MOST_MASKED = 0.005


def _line(text: str, start: int, end: int) -> str:
    before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    return repr(f"{before[-70:]}«{text[start:end][:60]}»{after[:30]}")


def missed(cases: list[Case], find: Finder) -> list[str]:
    """The labelled secrets of which any letter or digit still shows."""
    lines = []
    for case in cases:
        if case.secret:
            hidden = {at for _, start, end in find(case.text) for at in range(start, end)}
            if any(case.text[at].isalnum() and at not in hidden for at in range(*case.secret)):
                lines.append(f"{case.path}: {_line(case.text, *case.secret)}")
    return lines


def masked(case: Case, find: Finder) -> list[str]:
    """The lines of an ordinary file that are changed."""
    lines = {}
    for _, start, end in find(case.text):
        first = case.text.count("\n", 0, start)
        for number in range(first, first + case.text.count("\n", start, end) + 1):
            lines[number] = f"{case.path}:{number + 1}: {_line(case.text, start, end)}"
    return list(lines.values())


def passes(cases: list[Case], find: Finder, *, show: bool = False) -> bool:
    passed = True
    for group in sorted({case.group for case in cases}):
        own = [case for case in cases if case.group == group]
        if own[0].secret:
            faults, total, limit = missed(own, find), len(own), MOST_MISSED
            what = "secrets missed"
        else:
            files = [lines for case in own if (lines := masked(case, find))]
            faults, limit = [line for lines in files for line in lines], MOST_MASKED
            total = sum(case.text.count("\n") + 1 for case in own)
            what = f"lines masked, in {len(files):,} of {len(own):,} files"
        good = len(faults) <= limit * total
        passed &= good
        print(f"{'ok  ' if good else 'FAIL'} {group}: {len(faults):,} of {total:,} ({len(faults) / total:.3%}) {what}")
        if show:
            print(*faults, sep="\n")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.redaction", description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(READERS)}")
    parser.add_argument("finder", metavar="MODULE:FUNCTION", help="gives the kind, start and end of each secret")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--show", action="store_true", help="print each missed secret and masked line")
    options = parser.parse_args()
    if absent := [name for name in READERS if not any((options.folder / name).glob("*"))]:
        parser.error(f"{options.folder} lacks {', '.join(absent)}. --help says what to clone.")
    try:
        find, cases = pkgutil.resolve_name(options.finder), read_cases(options.folder, options.half)
    except (ImportError, AttributeError, OSError, ValueError) as error:
        parser.error(str(error))
    return int(not passes(cases, find, show=options.show))


if __name__ == "__main__":
    sys.exit(main())
