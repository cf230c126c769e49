"""What a labeller reads: a run up to its cut, and what the agent did next. It never holds a brief."""

import argparse
from pathlib import Path

from conformance.continuity.cuts import Cut, cut_at, digest, half, longest_logs, place_to_cut
from conformance.continuity.events import Event

_PLANNING = ("ExitPlanMode", "AskUserQuestion", "request_user_input")
_LISTS = ("TodoWrite", "TaskCreate", "TaskUpdate", "update_plan")


def sheet(cut: Cut) -> str:
    rooms: dict[Event, int] = {}

    def show(found: list[Event], most: int, room: int) -> None:
        rooms.update({event: max(room, rooms.get(event, 0)) for event in found[-most:]})

    said = {kind: [e for e in cut.before if e.kind == kind] for kind in ("user", "harness", "agent", "tool", "summary")}
    turn_ends = [
        e for e, then in zip(cut.before, cut.before[1:], strict=False) if (e.kind, then.kind) == ("agent", "user")
    ]
    tools = said["tool"]
    for found, most, room in (
        (said["user"], 40, 300),
        (said["user"], 8, 700),
        (said["user"], 3, 2000),
        ([e for e in said["user"] if len(e.text) > 1000], 1, 2500),
        (said["harness"], 2, 300),
        (said["summary"], 1, 2000),
        (turn_ends, 10, 200),
        (turn_ends, 2, 1000),
        (said["agent"], 10, 400),
        ([e for e in said["agent"][-40:] if len(e.text) > 300], 3, 900),
        (tools, 12, 130),
        ([e for e in tools if e.failed], 12, 130),
        ([e for e in tools if e.tool in _LISTS], 5, 400),
        ([e for e in tools if e.tool in _PLANNING], 3, 1500),
        ([e for e in tools if "git commit" in e.text or " test" in e.text[:60]], 5, 130),
    ):
        show(found, most, room)
    past = [_line(event, rooms[event]) for event in cut.before if event in rooms]
    future = [_line(event, 350 if event.kind != "tool" else 150) for event in cut.after[:14]] or ["(The log ends.)"]
    head = f"##### session {cut.session}, cut at line {len(cut.lines)}; {len(past)} of {len(cut.before)} events shown"
    return "\n".join([head, *past, "===== CUT. What really happened next:", *future, ""])


def _line(event: Event, room: int) -> str:
    result = f" => {'FAILED ' * event.failed}{_short(event.output, min(room, 600))}" if event.kind == "tool" else ""
    return f"[{event.line}] {event.tool or event.kind.upper()}: {_short(event.text, room)}{result}"


def _short(text: str, room: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= room else f"{text[: room * 2 // 3]} […] {text[-room // 3 :]}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.continuity.sheets", description=__doc__)
    parser.add_argument("teams", type=Path, metavar="PATH", help="a folder with a folder of logs for each team")
    parser.add_argument("out", type=Path, metavar="OUT", help="where to write a sheet for each cut")
    parser.add_argument("--most", type=int, default=50, help="sessions from one team")
    options = parser.parse_args()
    for team in sorted(options.teams.iterdir()):
        logs = longest_logs(team)
        for session in sorted(logs, key=lambda session: digest(session)[1:])[: options.most]:
            if line := place_to_cut(session, logs[session]):
                (folder := options.out / half(session)).mkdir(parents=True, exist_ok=True)
                (folder / f"{session}.txt").write_text(sheet(cut_at(session, logs[session], line)), encoding="utf-8")


if __name__ == "__main__":
    main()
