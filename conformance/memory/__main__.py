"""Evaluates memory recall on a scratch gateway. It needs no credentials."""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from conformance.benchmark.processes import handoff
from conformance.doors import DOORS
from conformance.memory import pack, retrieval
from conformance.memory.cases import Unreadable, read_cases
from conformance.memory.datasets import HALVES, READERS, read_dialogues
from handoff import Client


@contextmanager
def _gateway(model: str | None) -> Iterator[tuple[str, Client]]:
    with (
        handoff(HANDOFF_EMBEDDING_MODEL=model or "") as running,
        Client(running.url, (running.folder / "owner-token").read_text()) as owner,
    ):
        yield running.url, owner


def _run_cases(options: argparse.Namespace) -> int:
    cases = [case for path in options.paths or pack.BUILT_IN for case in read_cases(path)]
    failed = 0
    with _gateway(options.embedding_model) as (url, owner):
        for case in cases:
            faults = pack.faults(url, owner, case, options.door)
            failed += bool(faults)
            print(f"FAIL {case.name!r}: {'; '.join(faults)}" if faults else f"ok   {case.name!r}")
    print(f"{len(cases) - failed} of {len(cases)} cases pass.")
    return int(failed > 0)


def _run_data_set(options: argparse.Namespace) -> int:
    dialogues = read_dialogues(options.kind, options.path, options.half)
    records, questions = sum(len(d.records) for d in dialogues), sum(len(d.questions) for d in dialogues)
    print(f"{len(dialogues):,} dialogues ({options.half}), {records:,} records, {questions:,} questions\n")
    columns = [
        f"{measure} at {depth}" for measure in ("Any evidence", "Share of evidence") for depth in retrieval.DEPTHS
    ]
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")

    def report(name: str, rankings: list[retrieval.Ranking]) -> None:
        print(f"| {name} | {' | '.join(f'{s:.1f}' for s in retrieval.scores(dialogues, rankings))} |", flush=True)

    def through_gateway(model: str | None) -> list[retrieval.Ranking]:
        with _gateway(model) as (_, owner):
            return [ranking for dialogue in dialogues for ranking in retrieval.by_gateway(owner, dialogue)]

    report("Stemmed BM25", [ranking for dialogue in dialogues for ranking in retrieval.by_bm25(dialogue)])
    models = {"Default": None} | ({"Hybrid": options.embedding_model} if options.embedding_model else {})
    with ThreadPoolExecutor() as pool:
        for name, rankings in zip(models, pool.map(through_gateway, models.values()), strict=True):
            report(name, rankings)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.memory", description=__doc__)
    commands = parser.add_subparsers(dest="kind", required=True)
    cases = commands.add_parser("cases", help="run the built-in pack, or files from `handoff memory cases`")
    cases.add_argument("paths", type=Path, nargs="*", metavar="FILE")
    cases.add_argument("--door", choices=DOORS, default="http", help="how the questions are asked")
    for kind in READERS:
        command = commands.add_parser(kind, help="measure retrieval recall on that data set")
        command.add_argument("path", type=Path, metavar="FILE")
        command.add_argument("--half", choices=HALVES, default="held-out")
    for command in commands.choices.values():
        command.add_argument("--embedding-model", metavar="NAME", help="a hub name or a folder, for hybrid recall")
    options = parser.parse_args()
    try:
        return _run_cases(options) if options.kind == "cases" else _run_data_set(options)
    except (Unreadable, retrieval.NotHybrid) as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
