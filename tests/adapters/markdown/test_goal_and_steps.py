"""The kinds of file that once gave a poor goal or the wrong steps. The inputs are made up and model-written."""

import pytest

from handoff.adapters.markdown.packets.importing import from_markdown

NEXT = "\n## Next steps\n- Crop"


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("# 🚀 Next Session Guide - Lumen" + NEXT, "Lumen: Crop"),
        ("# Note per la prossima sessione" + NEXT, "Crop"),
        ("# Lumen — Reviewer Handoff\n## What Lumen is\nA photo sorter." + NEXT, "Lumen: A photo sorter."),
        ("# Continue here\n**Phase:** 4 — Thumbnail cache" + NEXT, "Phase 4 — Thumbnail cache"),
        ("# Handoff\n## TL;DR\nLumen is a photo sorter. It is fast." + NEXT, "Lumen is a photo sorter."),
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
        ("# Handoff: album search, tag cache shipped" + NEXT, "album search, tag cache shipped: Crop"),
        ("# Lumen\n## 2026-05-02: archive old albums\nDone.\n## Previous delivery: rotation done\nMerged.",
         "Lumen: archive old albums"),
        ("<!-- written by a hook -->" + NEXT, "Crop"),
        ("# Handoff\n## Lumen editor\n### One remaining step\nCrop", "Lumen editor: One remaining step: Crop"),
        ("---\nphase: null\ntask: Wave 3 of 4\n---" + NEXT, "Crop"),
        ("phase: 2\ntask: rerun-stage3\nnext:\n  - Crop", "Crop"),
        ("# Lumen\n## Where we are (as of 2026-05-01)\nLarge albums load slowly.", "Lumen: Large albums load slowly."),
        ("# BLOCKING CONSTRAINTS — Read Before Anything Else" + NEXT, "Crop"),
        ("# Lumen — Protocolo de Handoff de Sessão" + NEXT, "Lumen: Crop"),
        ("# Handoff\n## Rules\n- Never touch the originals", "The imported file states no goal."),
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
        "## Next\n- Crop\n### Completed in v2\n- Rotate",
    ],
)
def test_the_steps_are_what_is_left_to_do(text):
    assert from_markdown(f"# Lumen\n{text}")["next_steps"] == ["Crop"]


@pytest.mark.parametrize("step", ["Get it done", "Complete the form", "Rotate — done, but needs a test"])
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
