"""The server's log, on standard error: lines for people, or one JSON object a line."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

from opentelemetry import trace

from handoff.gateway.settings import Settings

logger = logging.getLogger("handoff.server")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line |= {"trace_id": f"{span.trace_id:032x}", "span_id": f"{span.span_id:016x}"}
        if record.exc_info and record.exc_info[0]:  # Without its message, which may quote a packet.
            line |= {"error": record.exc_info[0].__name__, "stack": "".join(traceback.format_tb(record.exc_info[2]))}
        return json.dumps(line)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    handler.setFormatter(JsonLines() if settings.log_format == "json" else text)
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)


def announce(settings: Settings, url: str, access: str) -> None:
    if settings.log_format == "json":
        logger.info("Handoff is listening at %s", url)
        logger.info(access)
        return
    public = settings.public_url or url
    lines = [f"Handoff is listening at {url}", f"  A2A   {public}/a2a", f"  MCP   {public}/mcp"]
    lines.append(f"  HTTP  {public}/openapi.json")
    if settings.grpc_port:
        lines.append(f"  gRPC  port {settings.grpc_port}")
    print(*lines, access, sep="\n", file=sys.stderr)
