from importlib.metadata import version

import click
import pytest

from handoff import Client
from handoff.adapters.cli.program import program
from tests.releases.kept import RELEASES
from tests.releases.surface import as_text, breaks, from_text, surface


def test_this_version_is_kept():
    assert version("handoff-gateway") in [release.name for release in RELEASES], "Run scripts/keep-release."


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_nothing_that_a_release_offered_is_removed_renamed_or_made_required(release):
    assert breaks(from_text((release / "surface.txt").read_text()), surface()) == []


def test_planted_breaks_are_caught_and_additions_are_not(monkeypatch):
    kept = from_text(as_text(surface()))
    assert kept == surface()
    monkeypatch.setitem(program.commands, "wave", click.Command("wave", params=[click.Argument(["whom"])]))
    monkeypatch.setattr(Client, "whoami", lambda self, verbose=False: None)
    assert breaks(kept, surface()) == []

    monkeypatch.delitem(program.commands, "cancel")
    monkeypatch.setattr(Client, "whoami", lambda self, *, verbose: None)
    monkeypatch.setattr(Client, "delete", lambda self, reference, /, **fields: None)
    assert breaks(kept, surface()) == [
        "cli handoff cancel is gone",
        "python Client.delete lost 1:handoff_id",
        "python Client.delete lost handoff_id",
        "python Client.delete now requires reference",
        "python Client.whoami now requires verbose",
    ]


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ("a! b", "a b c", []),
        ("a", "a b b.c!", []),
        ("a", "a!", ["call now requires a"]),
        ("a a.b", "a a.b a.c!", ["call now requires a.c"]),
        ("a a=x a=y", "a a=x", ["call lost a=y"]),
    ],
)
def test_what_counts_as_a_break(before, after, found):
    assert breaks(from_text(f"call: {before}"), from_text(f"call: {after}")) == found
