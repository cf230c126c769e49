"""A little of everything that a user can store, written over HTTP and A2A."""

import base64
from datetime import UTC, datetime

import httpx2
from a2a.helpers import get_message_text, new_text_part

from handoff import Client
from handoff.gateway.handoffs.changes import as_message
from tests.support.remote_agents import RemoteAgent, says

CREDENTIAL = "not-a-secret-credential"
CLIENT_SECRET = "not-a-secret-of-a-client"
PASSED_SECRET = "password=not-a-Secret-42"
PROJECT = {"project_id": "team"}


def fill(served, clock, nowhere):
    """Returns the tokens, the reads that show it all, and what was sealed. `nowhere` is a URL that refuses."""
    tokens = {"owner": served.token("owner", role="admin")}
    tokens |= {"ana": served.token("ana", "planner", role="admin"), "ben": served.token("ben", "builder")}
    owner, ana, ben = (served.enter_context(Client(served.url, token)) for token in tokens.values())
    gone = owner.token_create("cy", role="reader", **PROJECT)
    owner.token_revoke(gone.token_id)
    owner.offboard("cy")
    ana.member_add(email="dee@example.com", role="reader", **PROJECT)
    ana.member_add(group="corp:pilots", **PROJECT)
    ana.project_link("team", {"name": "hangar", "keys": ["root:1a2b"]})
    ana.agent_add("translator", card_url=f"{nowhere}/agent", credential=CREDENTIAL, **PROJECT)
    webhook = ana.webhook_add(f"{nowhere}/hook", **PROJECT)
    ana.webhook_add(f"{nowhere}/chat", format="slack", name="Crew chat", **PROJECT)
    oauth = {"auth": "client_credentials", "client_id": "handoff", "client_secret": CLIENT_SECRET, "scope": "survey"}
    places = {"card_url": f"{nowhere}/a", "instances": [f"{nowhere}/b"], "confirmed_urls": [f"{nowhere}/c"]}
    ana.agent_add("surveyor", token_url=f"{nowhere}/token", public=True, secrets="mask", **oauth, **places, **PROJECT)
    owner.token_create("kiosk", only_project=True, send_only=True, **PROJECT)
    ana.token_create(parts_for="surveyor", **PROJECT)

    handoffs = _handoffs(ana, ben, clock)
    handoffs["delegated"] = _delegate(served.url, tokens["ana"], nowhere)
    handoffs |= _parts(ana, ben) | _conversations(ana) | _governed(served, ana, ben)
    ana.share(handoffs["open"])
    ana.share(handoffs["completed"])
    ana.revoke(handoffs["completed"])
    deleted = ana.create(goal="Count the marmots", **PROJECT).handoff_id
    ana.delete(deleted)
    memories, trace = _memories(ana, handoffs["completed"])
    citing = {"goal": "Fit out the zeppelinciting gondola", "citations": [{"kind": "memory", "ref": memories[0]}]}
    handoffs["citing"] = ana.create(citing, **PROJECT).handoff_id
    step = {"session_id": "monday", "agent": "planner", "at": datetime.fromtimestamp(clock() / 1e6, UTC).isoformat()}
    ana.observation_add([step | {"observation_id": "first", "kind": "prompt", "text": "Oil the winch"}], **PROJECT)

    reads = [("audit", {"handoff_id": handoffs["completed"]})]  # First, since the other reads add to the trail.
    reads += [("get", {"handoff_id": one}) for one in [*handoffs.values(), deleted]]
    reads += [("search", {"query": f"zeppelin{label}"}) for label in handoffs]
    reads += [("search", {"query": "marmots"}), ("get", {"handoff_id": handoffs["completed"], "version": 1})]
    reads += [("trace", {"handoff_id": handoffs["successor"]})]
    reads += [("memory_get", {"memory_id": one}) for one in memories]
    reads += [("memory_list", {"query": "mast", **PROJECT}), ("memory_trace", {"trace_id": trace})]
    reads += [("gather", {"handoff_id": handoffs["parent"]}), ("trace", {"handoff_id": handoffs["parent"]})]
    reads += [("approval_get", {"handoff_id": handoffs[label]}) for label in ("unapproved", "amended")]
    reads += [("agent_call", {"handoff_id": handoffs[label], "wait": 0}) for label in ("answered", "asked")]
    reads += [("agent_get", {"name": name, **PROJECT}) for name in ("surveyor", "payer")]
    reads += [(name, PROJECT) for name in ("approval_list", "agent_usage", "apply_export")]
    lists = "member_list token_list link_list agent_list webhook_list outbox_list observation_list"
    reads += [(name, PROJECT) for name in f"{lists} memory_conflicts memory_cases project_list".split()]
    sealed = [CREDENTIAL, webhook.secret, f"{nowhere}/hook", f"{nowhere}/push", f"{nowhere}/chat", CLIENT_SECRET]
    return {"tokens": tokens, "revoked_token": gone.token, "sealed": sealed}, reads


def _handoffs(ana, ben, clock):
    made = {}

    def create(label, **fields):
        made[label] = ana.create(goal=f"Price the zeppelin{label} hangar", name=label, **PROJECT | fields).handoff_id
        return made[label]

    create("expired", expires_at=datetime.fromtimestamp(clock() / 1e6 + 60, UTC).isoformat())
    clock.advance(minutes=2)
    create(
        "open",
        summary="Größe: 格納庫 🎈, 'quoted', 100% \\ and\na second line",
        done_when="Two quotes agree",
        next_steps=["Ring the builder"],
        constraints=["Stay under 5 million"],
        facts=["The site is level"],
        decisions=["Use steel"],
        rejected=["Canvas tears"],
        open_questions=["Who insures it?"],
        changed_files=["plans/hangar.md"],
        extra={"large": 2**60, "nested": [None, 1.5]},
        idempotency_key="first",
    )
    create("draft", save_intent="auto")
    create("private", visibility="private")
    create("remote", target_agent="translator")
    for label in ("accepted", "waiting", "completed", "failed"):
        ben.resume(create(label))
    ben.ask(made["waiting"], "In which currency?")
    ben.ask(made["completed"], "How tall?")
    ana.answer(made["completed"], "Forty metres")
    ben.comment(made["completed"], "Halfway there")
    ben.update(made["completed"], summary="Two quotes are in")
    drawing = {"raw": base64.b64encode(bytes(range(256))).decode(), "filename": "plan.bin"}
    ben.attach(made["completed"], [{"name": "quote", "parts": [{"text": "4 million"}, {"data": {"a": 1}}, drawing]}])
    ben.complete(made["completed"], "4 million")
    ben.fail(made["failed"], "Nobody builds them")
    ben.decline(create("declined", target_agent="builder"), "Not my field")
    ana.cancel(create("cancelled"), "No longer needed")
    earlier = create("superseded", constraints=["Keep the doors"])
    create("successor", supersedes_handoff_id=earlier, citations=[{"kind": "handoff", "ref": made["completed"]}])
    return made


def _parts(ana, ben):
    """Held work with a priority, attached changes, a part that is done and one that is not."""
    changes = as_message(base64.b64encode(b"PK\5\6" + bytes(18)).decode())
    parent = ana.create(goal="Raise the zeppelinparent roof", priority=5, message=changes, **PROJECT).handoff_id
    link = {"parent_handoff_id": parent, "lease": ben.resume(parent).lease, **PROJECT}
    made = {label: ben.create(goal=f"Cut the zeppelin{label} beam", **link).handoff_id for label in ("part", "done")}
    ana.resume(made["done"])
    ana.complete(made["done"], "Cut")
    return made | {"parent": parent}


def _conversations(ana):
    """One that has ended and one that waits. Each holds a secret, which only its two parties read."""

    async def repeat(agent, task, message):
        if "zeppelinasked" in (text := get_message_text(message)):
            await task.add_artifact([new_text_part("So far, ghp_")], artifact_id="notes", last_chunk=False)
            return await task.requires_input(says(task, "Which door?"))
        usage = {"usage": {"input_tokens": 12, "output_tokens": 3}}
        await task.add_artifact([new_text_part(f"You said: {text}")], metadata=usage)
        await task.complete()

    with RemoteAgent(repeat) as agent:
        ana.agent_add("porter", card_url=agent.start().url, **PROJECT)
        answered, asked = (
            ana.agent_call("porter", f"Open the zeppelin{label} door with {PASSED_SECRET}", wait=30, **PROJECT)
            for label in ("answered", "asked")
        )
    assert (answered.answer.endswith(PASSED_SECRET), asked.question) == (True, "Which door?")
    return {"answered": answered.handoff_id, "asked": asked.handoff_id}


def _governed(served, ana, ben):
    """Private tasks of an agent with a policy: one awaits approval, and one is held while a comment awaits it."""
    payer, in_person = served.client("bots", "payer"), served.client("ana", role="admin")
    policy = {"callers": ["ben"], "workers": ["agent:payer"], "tasks": "caller", "approval": True, "approvers": ["ana"]}
    ana.agent_add("payer", max_active=9, max_daily_per_caller=50, **policy, **PROJECT)
    made = {
        label: ben.create(goal=f"Pay the zeppelin{label} bill", target_agent="payer", **PROJECT).handoff_id
        for label in ("unapproved", "amended")
    }
    in_person.approval_grant(made["amended"], in_person.approval_get(made["amended"]).digest)
    payer.resume(made["amended"])
    ben.comment(made["amended"], "Add a tip")
    return made


def _delegate(url, token, nowhere):
    message = {"messageId": "m1", "role": "ROLE_USER", "parts": [{"text": "Paint the zeppelindelegated hangar"}]}
    configuration = {"returnImmediately": True, "taskPushNotificationConfig": {"url": f"{nowhere}/push"}}
    params = {"message": message, "configuration": configuration}
    return httpx2.post(
        f"{url}/a2a",
        headers={"Authorization": f"Bearer {token}", "A2A-Version": "1.0"},
        json={"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params},
    ).json()["result"]["task"]["id"]


def _memories(ana, handoff_id):
    def remember(content, **fields):
        return ana.memory_remember(content, **PROJECT, **fields).memory_id

    made = [
        remember("The gondola seats twelve.", tags=["cabin"], citations=[{"kind": "handoff", "ref": handoff_id}]),
        remember("The mast is red.", key="mast.colour"),
        remember("The mast is blue.", key="mast.colour"),
        remember("The winch squeaks in winter.", source="inferred"),
        remember("The marmots live under the ramp."),
    ]
    remember("The gondola seats twelve.")  # Said again.
    ana.memory_forget(made[-1])
    trace = ana.memory_recall("gondola", **PROJECT).trace_id
    ana.memory_feedback(trace, False, correction="The ballast is water.", **PROJECT)
    return made, trace
