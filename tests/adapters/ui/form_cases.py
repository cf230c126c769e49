"""For each route that a form posts to: what brings the form about, the page that shows it, and what is typed."""

from tests.adapters.ui.people import Person
from tests.support.remote_agents import eventually

TEXT = 'Yes, <b>"go"</b> & on\n  with a second line'
P = "/ui/p/{project}"


class World:
    """A project of its own, with an admin at the dashboard and an agent."""

    def __init__(self, served, project, hook):
        self.hook = hook
        self.served, self.project, self.admin = served, project, f"ada-{project}"
        self.person = Person(served, self.admin, f"/ui/p/{project}", project=project, role="admin")
        self.ada = served.client(self.admin, project=project, role="admin")
        self.coder = served.client(f"ben-{project}", "coder", project)

    def open(self, **fields):
        return self.ada.create(goal="Ship", **fields).code

    def held(self):
        return self.coder.resume(self.open()).code

    def asking(self):
        self.coder.ask(code := self.held(), "May I add an index?")
        return code

    def cancelled(self):
        return self.ada.cancel(self.open()).code

    def shared(self):
        self.ada.share(code := self.open())
        return code

    def memory(self, content="Deploys go out on Tuesday.", **fields):
        return self.ada.memory_remember(content, scope="project", **fields).memory_id

    def trace(self):
        self.memory()
        return self.ada.memory_recall("deploys").trace_id

    def approval(self):
        self.ada.agent_add(name="payer", workers=["agent:payer"], approval=True, project_id=self.project)
        return self.coder.create(goal="Pay", target_agent="payer").code

    def agent(self):
        self.ada.agent_add(name="helper", description="Helps", project_id=self.project)
        return "name=helper"

    def conversation(self):
        named = self.agent()
        task = self.ada.agent_call("helper", "Hello", wait=0)
        return f"{named}&thread={self.ada.get(task.handoff_id).thread_id}"

    def conflict(self):
        self.memory("The port is 80.", key="port")
        self.coder.memory_remember("The port is 81.", key="port", scope="project")

    def dead_webhook(self):
        self.ada.webhook_add(url=self.hook)
        self.open()
        eventually(lambda: self.ada.outbox_list().items[0].state == "dead")

    def as_owner(self):
        self.person = Person(self.served, "owner", project=self.project, role="admin")

    def ids(self):
        """A value for each field of a page's path."""
        self.agent()
        code = self.shared()
        self.ada.update(code, summary="Half done")
        return {
            "project": self.project,
            "ref": code,
            "version": 1,
            "memory_id": self.memory(),
            "trace_id": self.trace(),
        }


def at(path, prepare=None, **typed):
    """`prepare` takes the world, and gives what goes between the path's braces."""
    return lambda world: (path.format(prepare and prepare(world)), typed)


def replacing(world):
    old, new = world.memory(), world.memory("Invoices are in euros.")
    return f"{new}?similar={old}"


def teammate(world):
    return {"subject": f"ben-{world.project}", "expected_role": "writer"}


def spare_token(world):
    return {"token_id": world.ada.token_create(subject=world.admin).token_id}


FORMER = {f"{P}/project/tokens{end}": f"/ui/account/tokens{end}" for end in ("", "/revoke")}
"""Routes that no page posts to any longer, and the route whose form they take."""

CASES = {
    "/ui/welcome": at("/ui/welcome", World.as_owner, name="Night shift"),
    f"{P}/new": at("/new", goal=TEXT),
    f"{P}/h/{{ref}}/edit": at("/h/{}/edit", World.open, summary=TEXT),
    f"{P}/h/{{ref}}/share": at("/h/{}/share", World.open),
    f"{P}/h/{{ref}}/revoke": at("/h/{}", World.shared),
    f"{P}/h/{{ref}}/reassign": at("/h/{}", World.open, target_agent="coder"),
    f"{P}/h/{{ref}}/delete": at("/h/{}", World.open),
    f"{P}/h/{{ref}}/answer": at("/h/{}", World.asking, text=TEXT),
    f"{P}/h/{{ref}}/approve": at("/h/{}/approve", lambda world: world.open(save_intent="auto")),
    f"{P}/h/{{ref}}/release": at("/h/{}", World.held, text=TEXT),
    f"{P}/h/{{ref}}/keep": at("/h/{}", World.open),
    f"{P}/h/{{ref}}/cancel": at("/h/{}", World.held, text=TEXT),
    f"{P}/h/{{ref}}/retry": at("/h/{}", World.cancelled),
    f"{P}/approvals/{{ref}}/grant": at("/approvals/{}", World.approval),
    f"{P}/approvals/{{ref}}/deny": at("/approvals/{}", World.approval, reason=TEXT),
    f"{P}/deliveries/{{subscription_id}}/retry": at("", World.dead_webhook),
    f"{P}/agents/new": at("/agents/new", name="scribe", description=TEXT),
    f"{P}/agents/edit": at("/agents/edit?{}", World.agent, description=TEXT),
    f"{P}/agents/remove": at("/agents/show?{}", World.agent),
    f"{P}/agents/try": at("/agents/try?{}", World.agent, message=TEXT),
    f"{P}/agents/cancel": at("/agents/try?{}", World.conversation),
    f"{P}/memory/new": at("/memory/new", content=TEXT),
    f"{P}/memory/records/{{memory_id}}/replace": at("/memory/records/{}", replacing),
    f"{P}/memory/records/{{memory_id}}/edit": at("/memory/records/{}", World.memory, content=TEXT),
    f"{P}/memory/records/{{memory_id}}/status": at("/memory/records/{}", World.memory, status="invalidated"),
    f"{P}/memory/records/{{memory_id}}/forget": at("/memory/records/{}", World.memory),
    f"{P}/memory/review/{{memory_id}}": at(
        "/memory/review",
        lambda world: world.coder.memory_remember("CI is slow.", source="inferred"),
        decision="approve",
    ),
    f"{P}/memory/conflicts/{{conflict_id}}": at("/memory/conflicts", World.conflict, resolution="take_new"),
    f"{P}/memory/traces": at("/memory/traces", World.memory, query=TEXT),
    f"{P}/memory/traces/{{trace_id}}": at("/memory/traces/{}", World.trace, helpful="false", correction=TEXT),
    f"{P}/project/members": lambda world: ("/project", {**teammate(world), "role": "reader"}),
    f"{P}/project/members/remove": lambda world: ("/project", teammate(world)),
    f"{P}/project/tokens": at("/ui/account", name="CI"),
    f"{P}/project/tokens/revoke": lambda world: ("/ui/account", spare_token(world)),
    "/ui/account/tokens": at("/ui/account", name="CI"),
    "/ui/account/tokens/revoke": lambda world: ("/ui/account", spare_token(world)),
    "/ui/account/clients/revoke": lambda world: ("/ui/account/clients", spare_token(world)),
    "/ui/account/memories/forget": at(
        "/ui/account/memories", lambda world: world.ada.memory_remember("I like tabs.", scope="user")
    ),
    f"{P}/project/links/revoke": at("/project/links", World.shared),
    f"{P}/project/webhooks": lambda world: ("/project/webhooks", {"url": world.hook}),
    f"{P}/project/webhooks/remove": at("/project/webhooks", lambda world: world.ada.webhook_add(url=world.hook)),
    f"{P}/project/webhooks/retry": at("/project/webhooks", World.dead_webhook),
}
