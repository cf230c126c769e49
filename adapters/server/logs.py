"""The server's log, on standard error: lines for people, or one JSON object a line."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

from handoff.gateway.base.settings import Settings
from handoff.gateway.telemetry.context import current_trace

logger = logging.getLogger("handoff.server")


def _trace_ids() -> dict[str, str]:
    span = current_trace()
    return {"trace_id": span.trace_id, "span_id": span.span_id} if span else {}


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = "".join(f" {name}={value}" for name, value in _trace_ids().items())
        return f"{self.formatTime(record)} {record.levelname} {record.name}{ids}: {record.message}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        line |= _trace_ids()
        if record.exc_info and record.exc_info[0]:  # Without its message, which may quote a packet.
            line |= {"error": record.exc_info[0].__name__, "stack": "".join(traceback.format_tb(record.exc_info[2]))}
        return json.dumps(line)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if settings.log_format == "json" else TextLines())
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
    lines += [f"  HTTP  {public}/openapi.json", f"  Web   {public}/ui (`handoff ui` opens it signed in)"]
    if settings.grpc_port:
        lines.append(f"  gRPC  port {settings.grpc_port}")
    print(*lines, access, sep="\n", file=sys.stderr)
