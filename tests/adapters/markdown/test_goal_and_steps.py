"""The kinds of file that once gave a poor goal or the wrong steps. The inputs are made up and model-written."""

import json

import pytest

from handoff.adapters.markdown.packets.importing import from_markdown
from handoff.adapters.markdown.packets.reading import read_packet

NEXT = "\n## Next steps\n- Crop"


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("# 🚀 Next Session Guide - Lumen" + NEXT, "Lumen: Crop"),
        ("# Note per la prossima sessione" + NEXT, "Crop"),
        ("# Lumen — Reviewer Handoff\n## What Lumen is\nA photo sorter." + NEXT, "Lumen: A photo sorter."),
        ("# Continue here\n**Phase:** 4 — Thumbnail cache" + NEXT, "Phase 4 — Thumbnail cache"),
        ("# Handoff\n## TL;DR\nLumen is a photo sorter. It is fast." + NEXT, "Lumen is a photo sorter. Next: Crop"),
        ("# Handoff\n## State\nThumbnails load slowly on large albums." + NEXT,
         "Thumbnails load slowly on large albums. Next: Crop"),
        ("# Lumen\n**Deadline:** Sunday at noon, Lisbon time, no later" + NEXT, "Lumen: Crop"),
        ("# Lumen\n**Purpose:** give this to a new chat" + NEXT, "Lumen: Crop"),
        ("# Lumen\nThis document records everything learned about albums." + NEXT, "Lumen: Crop"),
        ("# Handoff" + NEXT + "\n## Quirks\nLarge albums sometimes lose their cover photo.", "Crop"),
        ("# Handoff\n## Next: speed up large albums\n- Profile", "speed up large albums"),
        ("# Handoff\n## Next\n**Goal:** Ship it\n\n- Crop", "Ship it"),
        ("# Lumen\n## Done\n- Cached the thumbnails", "Lumen: Last worked on: Cached the thumbnails"),
        ("---\nphase: null\n---" + NEXT, "Crop"),
        ("# Lumen\n> **Photo sorter for large albums**" + NEXT, "Lumen: Photo sorter for large albums"),
        ("# Handoff: album search, tag cache shipped" + NEXT, "album search, tag cache shipped. Next: Crop"),
        ("# Lumen\n## 2026-05-02: archive old albums\nDone.\n## Previous delivery: rotation done\nMerged.",
         "Lumen: archive old albums"),
        ("<!-- written by a hook -->" + NEXT, "Crop"),
        ("# Handoff\n## Lumen editor\n### One remaining step\nCrop", "Lumen editor: One remaining step: Crop"),
        ("---\nphase: null\ntask: Wave 3 of 4\n---" + NEXT, "Crop"),
        ("phase: 2\ntask: rerun-stage3\nnext:\n  - Crop", "Crop"),
        ("# Lumen\n## Where we are (as of 2026-05-01)\nLarge albums load slowly.", "Lumen: Large albums load slowly."),
        ("# BLOCKING CONSTRAINTS — Read Before Anything Else" + NEXT, "Crop"),
        ("# Lumen — Protocolo de Handoff de Sessão" + NEXT, "Lumen: Crop"),
        ("# Lumen\n## Rules\n- Never touch the originals", "Lumen: The imported file states no goal."),
        ("# Lumen\n## Status\n- Thumbnail cache: merged, awaiting review",
         "Lumen: State: Thumbnail cache: merged, awaiting review"),
        ("# Lumen\n## Next\n- Add cropping\n## Colours\nBlue.\n## Pitch\nLumen is an app for sorting holiday photos.",
         "Lumen is an app for sorting holiday photos. Next: Add cropping"),
        ("# Thumbnail cache eviction rework" + NEXT, "Thumbnail cache eviction rework. Next: Crop"),
        ("# Handoff\n## Rules\n- Never touch the originals", "The imported file states no goal."),
        ("# Next Session Goals: Lumen" + NEXT, "Lumen: Crop"),
        ("# Lumen — итоги сессии 2026-06-05" + NEXT, "Lumen: Crop"),
        ("# Lumen\n> Temporary working doc." + NEXT, "Lumen: Crop"),
        ("# Handoff\n## Done\n- Cached the thumbnails" + NEXT, "Crop. Last worked on: Cached the thumbnails"),
        ("---\ntopic: Album cover crash fix\n---\n# Handoff: Crash fix for album cover", "Album cover crash fix"),
        ("# Handoff\n## Scope\nThis handoff captures the current status of the album rework.", "the album rework."),
        ("## Overview\n**Project**: Lumen (Lumen App)\n**Description**: Photo sorter for very large albums",
         "Photo sorter for very large albums"),
        ("# Lumen\n## Objectives\n**Status**: on track\n### Primary goal\nSort photos.", "Sort photos."),
        ("# Lumen\n## Next\n### High priority (next session starts here)\n1. Crop\n2. Flip\n### Low\n1. Blur",
         "Lumen: Crop"),
        ("phase_name: album-covers\nremaining_tasks:\n  - {id: 2, name: Crop}", "Album covers: Crop"),
        ("# Lumen — Complete AI Agent Handoff" + NEXT, "Lumen: Crop"),
        ("phase_name: Album covers\ncontext: default\nnext:\n  - Crop", "Album covers: Crop"),
        ("# Faster album cover cache\n## Next\n- /gsd:plan-phase 5",
         "Faster album cover cache. Next: /gsd:plan-phase 5"),
        ("# Lumen\n## Next\nNothing required — it is shipped,\nand runs.\n\nAdd cropping", "Lumen: Add cropping"),
        ("# <img> resizing" + NEXT, "<img> resizing: Crop"),
        ("# Lumen\n**What got done.** Cached the thumbnails." + NEXT, "Lumen: Crop"),
    ],
)  # fmt: skip
def test_the_goal_is_about_the_work_and_not_the_file(text, goal):
    assert from_markdown(text)["goal"] == goal


@pytest.mark.parametrize(
    "text",
    [
        "## Next suggested check\n- Crop",
        "## Immediate priority\n- Crop",
        "## To submit (priority order)\n- Crop",
        "## Known issues & next steps\n- Crop",
        "## Naechste Schritte\n- Crop",
        "## Việc tiếp theo\n- Crop",
        "## Next\n- No remaining work in v2\n- **Flip**: ✅ merged\n- Crop",
        "## Next\nThe rotation is merged.\n\n1. Crop",
        "## Suggested next-session order\n- Crop",
        "## Próximo operador deve fazer\n- Crop",
        "## Blocked / still needed\n- Flip: already there ✓\n- Crop",
        "## Dónde vive todo\n- En el disco F\n## Pendientes\n- Crop",
        "## Fix plan\n- Crop",
        "## Fix plan\n- Rotate\n## Next steps\n- Crop",
        "## Editor\nIt loads.\n\n**Next:** Crop",
        "## Done\n- Rotate\n### Next steps for the editor\n- Crop",
        "**What got done.** Rotation.\n\n**Exact next step.** Crop",
        "## Next\n- Crop\n## What's not implemented (intentional gaps)\n- Video",
        "## Next\n- Crop\n\n**Estimated time:** an hour",
        "## Next\n- Rotate — DONE\n- Flip ✅\n- Blur (done in May)\n- Crop",
        "## Next\n- Crop\n### 2. Rotate ✅ COMPLETED (May)\nBy the menu.\n### 3. Flip\n**Status:** done\n\nLikewise.",
        "## Next\n1. **[done 2026-05-01]** Rotate, which did not work before\n2. Crop",
        "## Next\n- Rotate (status: DONE_2026-05-01)\n- Crop",
        "## Next\nStatuses updated in May.\n\n1. Crop",
        "## Done\n- Rotate\n- **Next**: Crop",
        "## Next\n- Crop\n### Completed in v2\n- Rotate",
        "## Next\n1. Read this handoff document\n2. Crop",
        "## Implementation priority\n- Crop",
        "## What must be done\n- Crop",
        "## What isn't done\n- Crop",
        "## 最優先課題\n- Crop\n### 今回の主な成果\n- Rotate",
        "## How the next chat should proceed\n- Crop\n## What the next chat should NOT do\n- Rotate",
        "## Что ещё нужно сделать\n- Crop",
        "## Rotation\n**Fix:**\n## Editor\n- [ ] Crop",
        "## 2026-06-21\n### Next\n- Crop\n## 2026-06-06 (latest)\n### Next\n- Rotate",
    ],
)
def test_the_steps_are_what_is_left_to_do(text):
    assert from_markdown(f"# Lumen\n{text}")["next_steps"] == ["Crop"]


@pytest.mark.parametrize(
    "step", ["Get it done", "Complete the form", "Rotate — done, but needs a test", "[partially done] Crop"]
)
def test_a_word_for_done_does_not_finish_a_step(step):
    assert from_markdown(f"## Next\n- {step}")["next_steps"] == [step]


@pytest.mark.parametrize("none", ["No pending issues. All is shipped.", "Nothing required — it is shipped."])
def test_a_file_with_nothing_left_has_no_steps(none):
    assert "next_steps" not in from_markdown(f"# Next session tasks\n{none}\n## Completed in v2\n- Rotate")


@pytest.mark.parametrize(("top", "number"), [("# Lumen\n## Next\n#", "1."), ("# Lumen\n", "Step 1:")])
def test_a_numbered_heading_is_one_step_however_long(top, number):
    body = "\n\n".join(f"**Part {letter}:**\n- {letter * 400}" for letter in "ab")
    [step] = from_markdown(f"{top}## {number} Crop\n{body}")["next_steps"]
    assert step.endswith(f"Crop\n{body}")


def test_a_file_named_for_the_next_session_keeps_its_sections():
    packet = from_markdown("# Next session\n- Crop\n## Rules\n- Keep the originals\n## Setup\nRun make.")
    assert (packet["next_steps"], packet["constraints"]) == (["Crop"], ["Keep the originals"])


def test_a_task_in_progress_is_not_done_wherever_it_is_listed():
    packet = from_markdown("## Completed\n- Rotate\n- Crop - in progress")
    assert (packet["completed"], packet["next_steps"]) == (["Rotate"], ["Crop - in progress"])


def test_ideas_are_not_shown_as_orders():
    assert from_markdown("## Possible next steps\n- Crop")["next_steps"] == ["Possible next steps: Crop"]


@pytest.mark.parametrize("heading", ["How to resume", "Cómo retomar"])
def test_how_to_resume_comes_after_the_work_itself(heading):
    assert from_markdown(f"## {heading}\n- Open the app\n## To do\n- Crop")["next_steps"] == ["Crop", "Open the app"]


@pytest.mark.parametrize("gap", [": ", " — "])
@pytest.mark.parametrize("body", ["", "\nBoth only wrap the web build."])
def test_a_step_may_be_stated_in_its_heading(gap, body):
    packet = from_markdown(f"# Lumen\n## Next step{gap}Desktop and Android shells{body}")
    assert packet["next_steps"] == [f"Desktop and Android shells{body}"]


def test_another_tools_task_is_a_step_once_and_only_while_open():
    crop = {"id": 2, "name": "Crop", "status": "in_progress"}
    rotate = {"id": 1, "name": "Rotate", "status": "DONE_2026-05-01", "how": "did not need a menu"}
    flip = {"id": 3, "name": "Flip", "status": "complete_unverified"}
    given = {"completed_tasks": [crop | {"progress": "half"}], "remaining_tasks": [rotate, crop, flip]}
    assert read_packet(json.dumps(given), new=True)["next_steps"] == [
        "Crop (id: 2; status: in_progress; progress: half)",
        "Flip (id: 3; status: complete_unverified)",
    ]


def test_a_task_that_is_both_begun_and_remaining_is_one_step():
    packet = from_markdown("## Completed\n- Task 2: Crop - in progress\n## Remaining\n- Task 2: the handles")
    assert packet["next_steps"] == ["Task 2: the handles\nTask 2: Crop - in progress"]


def test_weak_cues_together_find_steps_under_an_unknown_heading():
    packet = from_markdown("# Lumen\n## Setup\n- Run make\n## Before launch\n- Add cropping\n- Fix the menu")
    assert packet["next_steps"] == ["Before launch: Add cropping", "Before launch: Fix the menu"]


def test_a_doubtful_section_is_pointed_to_and_gives_no_steps():
    packet = from_markdown("# Lumen\n## Colours\nBlue.\n## Editor\n- Add cropping\n- Fix the menu")
    assert "next_steps" not in packet
    assert packet["notes"][:2] == [
        {"text": 'No next step was recognised in the imported file. "Editor" may hold some.'},
        {"title": "Editor", "text": "- Add cropping\n- Fix the menu"},
    ]


@pytest.mark.parametrize("result", ["→ 412 copied", "-> 412 copied", "=> in the ledger", "— see #12", "(412 rows)"])
def test_a_struck_out_step_with_its_result_is_completed(result):
    packet = from_markdown(f"# Lumen\n## Next steps\n- ~~Copy what is not synced~~ {result}\n- Crop")
    assert (packet["goal"], packet["next_steps"]) == ("Lumen: Crop", ["Crop"])
    assert packet["completed"] == [f"~~Copy what is not synced~~ {result}"]


@pytest.mark.parametrize(
    "step",
    ["~~Copy them~~ → move them", "~~Redis~~ → SQLite instead", "~~Fix it~~ → still fails", "~~Copy~~ Move them"],
)
def test_a_struck_out_step_that_was_replaced_or_reopened_is_still_to_do(step):
    assert from_markdown(f"## Next steps\n- {step}")["next_steps"] == [step]


@pytest.mark.parametrize(
    ("opening", "goal"),
    [
        ("# branch: fix/album-covers", "Crop"),
        ("# Handoff - Branch: `main`", "Crop"),
        ("# Lumen (branch: fix/covers)", "Lumen: Crop"),
        ("# Branch: main | Lumen", "Lumen: Crop"),
        ("# Last updated 2026-03-01 by Ana", "Crop"),
        ("# Last updated: March 3, 2026 (Tuesday evening)", "Crop"),
        ("# Lumen (last updated March 3 by Ana)", "Lumen: Crop"),
        ("last updated March 3 by Ana", "Crop"),
        ("_Last updated March 3_", "Crop"),
        ("# Last updated column is blank", "Last updated column is blank: Crop"),
        ("# Fix the branch: picker on small screens", "Fix the branch: picker on small screens"),
    ],
)
def test_a_branch_or_a_date_stamp_is_no_goal(opening, goal):
    packet = from_markdown(opening + NEXT)
    assert packet["goal"] == goal
    assert opening.removeprefix("# ") in json.dumps(packet)


def test_what_is_not_indented_below_a_numbered_step_still_belongs_to_it():
    steps = [
        "Build it:\n```sh\nmake\n```\nThen look in:\n```\nout/\n```",
        "Try it:\nOpen an album.\nIt must not crash.",
    ]
    text = f"## Next\n1. {steps[0]}\n\n2. Try it:\n\nOpen an album.\n\nIt must not crash."
    assert from_markdown(text)["next_steps"] == steps


def test_an_indented_comment_in_yaml_is_no_heading():
    packet = from_markdown("rules:\n  photos:\n    # Next steps\n    - Keep the originals\nnext:\n  - Crop")
    assert packet["next_steps"] == ["Crop"]


def test_a_line_that_only_leads_in_is_no_step_of_its_own():
    packet = from_markdown("## Next\n**From the spec:**\n\nIt must:\n- Crop")
    assert packet["next_steps"] == ["**From the spec:**\nIt must:\n- Crop"]


def test_what_not_to_do_below_the_steps_is_a_constraint_and_keeps_its_not():
    packet = from_markdown("## Next\n1. Crop\n\n**What NOT to do:** rotate the originals")
    assert (packet["next_steps"], packet["constraints"]) == (["Crop"], ["What NOT to do: rotate the originals"])


@pytest.mark.parametrize("label", ["Do not", "Never", "Later", "Blocked"])
def test_a_label_that_changes_what_a_step_means_stays_in_the_goal(label):
    assert (
        from_markdown(f"# Lumen\n## Next\n- {label}: rotate the photos")["goal"] == f"Lumen: {label}: rotate the photos"
    )
