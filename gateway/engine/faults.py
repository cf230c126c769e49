"""What is logged, and what the caller is told, when the gateway itself is at fault."""

import logging
import traceback

from handoff.gateway.base.errors import Internal

logger = logging.getLogger(__name__)


def log_internal_error(error: Exception) -> Internal:
    """Log where a fault happened, but not its message, which may quote a packet. Return the caller's error."""
    logger.error("%s in:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Internal("Handoff hit a fault of its own, and changed nothing. The gateway's log says where.")
