"""The pages, and where they go."""

from pathlib import Path

from tools.reference import commands, fields, mcp_tools, metrics, routes, settings

FOLDER = Path(__file__).parents[2] / "docs/reference/generated"
_NOTICE = "<!-- Made from the code by scripts/reference. Change the code, then run that. -->"


def pages() -> dict[str, str]:
    parts = {
        "commands": commands,
        "routes": routes,
        "tools": mcp_tools,
        "settings": settings,
        "fields": fields,
        "metrics": metrics,
    }
    return {f"{name}.md": "\n\n".join([_NOTICE, *filter(None, part.blocks())]) + "\n" for name, part in parts.items()}
