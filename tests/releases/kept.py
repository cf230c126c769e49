"""What a release leaves in the folder that bears its version, and how it is read."""

from pathlib import Path

from handoff.gateway.base.errors import HandoffError
from handoff.gateway.registry import OPERATIONS

KEY = "not a secret: the key of the kept test stores"
FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/surface.txt"))


async def read(gateway, token, operation, arguments):
    caller = await gateway.authenticate(token, "http")
    try:
        reply = await gateway.call(OPERATIONS[operation], caller, arguments)
    except HandoffError as refusal:
        return {"refused": refusal.code}
    return reply.model_dump(mode="json", exclude={"notices"}, exclude_none=True)
