"""Each form that acts on a handoff is shown, another actor steps in, and only then is it sent."""

import re
from html import unescape

import pytest

from handoff.adapters.ui import handoff as handoff_pages
from tests.adapters.ui.people import Person, fields_in

TYPED = "Yes, go ahead"


class Scene:
    """Root sends work through an agent, and acts in the dashboard."""

    def __init__(self, served):
        self.sender = served.client("root", "planner", role="admin")
        self.first, self.second = served.client("bo", "coder"), served.client("cy", "tester")
        self.root = Person(served, "root", role="admin", follow_redirects=True)

    def open(self, **fields):
        self.code = self.sender.create(goal="Migrate", **fields).code
        return self.code

    def draft(self, **fields):
        return self.open(save_intent="auto", **fields)

    def held(self, **fields):
        self.first.resume(self.open(**fields))
        return self.code

    def asking(self):
        self.first.ask(self.held(), text="May I add an index?", message={"message_id": "always-the-same"})

    def ended(self, **fields):
        self.sender.cancel(self.open(**fields))
        return self.code

    def split(self):
        return self.first.create(goal="A part", parent_handoff_id=self.held()).code

    def ask_another(self):
        self.sender.answer(self.code, text="Yes")
        self.first.ask(self.code, text="May I DROP the old table?", message={"message_id": "always-the-same"})

    def take(self):
        self.second.resume(self.code, force=True)

    def take_again(self):
        self.first.release(self.code)
        self.first.resume(self.code)

    def pass_on(self):
        self.sender.create(goal="Something else", supersedes_handoff_id=self.code)

    def reword(self):
        self.sender.update(self.code, goal="Something else")

    def cancel(self):
        self.sender.cancel(self.code)

    def retry(self):
        self.sender.cancel(self.sender.retry(self.code).code)

    def page(self, path):
        return self.root.look(path.format(self.code)).text

    def stored(self):
        return self.sender.list().items, self.sender.link_list().items


@pytest.fixture
def scene(served):
    return Scene(served)


FORMS = [
    ("answer", "/h/{}", "Send answer", "asking", "ask_another", "DROP the old table"),
    ("answer", "", "Answer", "asking", "ask_another", "DROP the old table"),
    ("answer", "/h/{}", "Send answer", "asking", "cancel", "is now cancelled"),
    ("release", "/h/{}", "Release", "held", "take", "now held by tester"),
    ("release", "/h/{}", "Release", "held", "take_again", "now held by coder"),
    ("cancel", "/h/{}", "Cancel handoff", "open", "take", "now held by tester"),
    ("cancel", "/h/{}", "Cancel handoff", "open", "pass_on", "went on as"),
    ("keep", "/h/{}", "Keep", "open", "pass_on", "went on as"),
    ("reassign", "/h/{}", "Reassign", "open", "take", "now held by tester"),
    ("delete", "/h/{}", "Delete for good", "open", "take", "now held by tester"),
    ("delete", "/h/{}", "Delete for good", "open", "reword", "Something else"),
    ("retry", "/h/{}", "Retry", "ended", "retry", "already retried"),
    ("approve", "/h/{}/approve", "Approve", "draft", "reword", "Something else"),
    ("share", "/h/{}/share", "Create link", "open", "cancel", "is now cancelled"),
    ("edit", "/h/{}/edit", "Save changes", "open", "reword", "Something else"),
]


def test_every_form_is_covered():
    posted = {entry.path.rpartition("/")[2] for entry in handoff_pages.section._entries if entry.method == "POST"}
    assert posted - {"revoke"} == {name for name, *_ in FORMS} - {"edit"}  # A link never changes.


@pytest.mark.parametrize(("name", "path", "button", "start", "meanwhile", "shown"), FORMS)
def test_an_action_lands_on_no_other_state(scene, name, path, button, start, meanwhile, shown):
    getattr(scene, start)()
    page = scene.page(path)
    getattr(scene, meanwhile)()
    before = scene.stored()
    box = {"answer": "text", "release": "text", "cancel": "text", "reassign": "target_agent", "edit": "summary"}.get(
        name
    )
    refused = scene.root.press(page, button, **{box: TYPED} if box else {})
    assert (refused.status_code, shown in refused.text) == (409, True)
    assert not box or TYPED in refused.text
    assert scene.stored() == before


def test_the_kept_answer_goes_to_the_new_question_once_it_is_sent_from_there(database, scene):
    scene.asking()
    page = scene.page("")
    scene.ask_another()
    refused = scene.root.press(page, "Answer", text=TYPED)
    scene.root.press(refused.text, "Send answer")
    assert [each.text for each in scene.sender.get(scene.code).messages[-2:]] == ["May I DROP the old table?", TYPED]


def test_a_holders_progress_makes_no_form_stale(scene):
    scene.held()
    page = scene.page("/h/{}")
    scene.first.update(scene.code, summary="Half way")
    scene.root.press(page, "Release")
    assert scene.sender.get(scene.code).state == "open"


def shared(scene):
    scene.sender.share(scene.open())


def namesake(start):
    def arrange(scene):
        scene.held(name="release")
        scene.code = scene.second.create(goal="Theirs", name="launch").code
        getattr(scene, start)(**{"name": "Launch"} if start == "draft" else {})

    return arrange


def retried(scene):
    scene.ended()
    scene.retry()


def name_taken(scene):
    scene.ended(name="release")
    scene.second.create(goal="Theirs", name="release")


NEW, EDIT, PAGE = ("/new", "Create handoff"), ("/h/{}/edit", "Save changes"), "/h/{}"
HARMS = [
    (namesake("open"), *NEW, {"goal": "New", "name": "Release"}, "ends it.*coder for bo is working on it"),
    (namesake("open"), *NEW, {"goal": "New", "name": "Launch"}, "is also that of"),
    (namesake("open"), *EDIT, {"name": "Release"}, "is also that of"),
    (namesake("draft"), "/h/{}/approve", "Approve", {}, "is also that of"),
    (name_taken, PAGE, "Retry", {}, "name has gone to a newer"),
    (retried, PAGE, "Retry", {}, "already retried"),
    (Scene.open, *NEW, {"goal": "New", "visibility": "private", "assignee": "bo"}, "bo cannot see it"),
    (lambda scene: scene.open(assignee="bo"), *EDIT, {"visibility": "private"}, "bo cannot see it"),
    (lambda scene: scene.open(visibility="private"), PAGE, "Reassign", {"assignee": "bo"}, "bo cannot see it"),
    (lambda scene: scene.draft(visibility="private", assignee="bo"), "/h/{}/approve", "Approve", {}, "bo cannot see"),
    (shared, *EDIT, {"visibility": "private", "assignee": "bo"}, "bo cannot see it.*does not end its share links"),
    (Scene.held, PAGE, "Cancel handoff", {"text": TYPED}, "coder for bo is working"),
    (Scene.split, PAGE, "Cancel handoff", {}, "also cancels its unfinished parts"),
    (Scene.split, PAGE, "Delete for good", {}, "coder for bo is working.*unfinished parts"),
]


def go_ahead(person, page):
    """`press` sends one value for each name, and this form has one for each effect."""
    (form,) = (each for each in re.findall(r"<form.*?</form>", page, re.S) if ">Go ahead<" in each)
    keys = re.findall(r'name="confirmed_effects" value="(\w+)"', form)
    action = unescape(re.search(r'action="([^"]+)"', form)[1])
    return person.post(action, data=fields_in(form) | {"confirmed_effects": keys})


@pytest.mark.parametrize(("arrange", "path", "button", "typed", "said"), HARMS)
def test_a_harmful_effect_is_said_first(scene, arrange, path, button, typed, said):
    arrange(scene)
    before = scene.stored()
    asked = scene.root.press(scene.page(path), button, **typed)
    assert re.search(f"Before you go on.*{said}", asked.text, re.S)
    assert scene.stored() == before
    assert go_ahead(scene.root, asked.text).status_code == 200
    assert scene.stored() != before
    assert all(scene.sender.get(each.code).extra == {} for each in scene.sender.list().items)


def test_an_effect_that_grew_since_it_was_said_is_said_again(scene):
    scene.open(name="release")
    asked = scene.root.press(scene.page("/new"), "Create handoff", goal="New", name="Release")
    scene.take()
    assert "tester for cy is working on it" in go_ahead(scene.root, asked.text).text
    assert scene.sender.get(scene.code).state == "accepted"


def test_a_program_is_not_asked_but_told(scene):
    made = scene.sender.create(goal="Mine", visibility="private", assignee="bo", idempotency_key="once")
    assert "bo cannot see it" in made.notices[0]
    again = scene.sender.create(
        goal="Mine", visibility="private", assignee="bo", idempotency_key="once", confirmed_effects=[]
    )
    assert again.code == made.code
    part = scene.split()
    assert part in scene.sender.cancel(scene.code).notices[0]


def test_a_question_says_who_can_answer_and_a_retry_keeps_the_first_sender(database, served, scene):
    ana = served.client("ana")
    code = ana.create(goal="Deploy").code
    for _ in range(2):
        scene.sender.cancel(code)
        code = scene.sender.retry(code).code
    scene.first.resume(code)
    code = scene.first.create(goal="Deploy the rest", supersedes_handoff_id=code).code
    scene.second.resume(code)
    scene.second.ask(code, text="Which region?")
    bystander, sender = Person(served, "di"), Person(served, "ana")
    for path in ("", f"/h/{code}"):
        assert "Only ana, bo, root or a project admin can answer" in re.sub("<.*?>", "", bystander.look(path).text)
        assert f"/h/{code}/answer" in sender.look(path).text
    assert bystander.fill(f"/h/{code}/answer", text="Mars").status_code == 403
    assert sender.fill(f"/h/{code}/cancel").status_code == 403
    sender.press(sender.look().text, "Answer", text="Europe")
    assert scene.second.get(code).messages[-1].text == "Europe"
