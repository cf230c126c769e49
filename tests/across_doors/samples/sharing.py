from tests.across_doors.staging import on

SAMPLES = {
    "share": on("open", "writer", {"version": 1}),
    "revoke": on("open", "writer", {"items": []}),
    "link_list": on("open", "reader", {"items": []}),
}

NOT_OVER_MCP = set(SAMPLES)
