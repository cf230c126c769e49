import asyncio


def state(event):
    return (event.get("task") or event.get("statusUpdate") or event)["status"]["state"].removeprefix("TASK_STATE_")


def said(task):
    return task["status"]["message"]["parts"][0]["text"]


async def until(condition):
    async with asyncio.timeout(30):
        while not (found := condition()):
            await asyncio.sleep(0.01)
    return found


async def arrival(worker):
    return (await until(lambda: worker.list().items))[0].handoff_id


def watched(server):
    """The tasks that someone waits on. The server's own jobs watch other topics."""
    return [topic for topic in list(server.gateway._feed._watchers) if len(topic) == 36]


def faults(caplog):
    """gRPC wakes every event loop that has used it, and all but one find nothing to read. A server has one loop."""
    errors = [record for record in caplog.records if record.levelname == "ERROR"]
    return [record for record in errors if "PollerCompletionQueue" not in record.getMessage()]
