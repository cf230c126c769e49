from tests.across_doors.staging import on

SAMPLES = {
    "trace": on("open", "reader", {"cut": False}),
    "diff": on("open", "reader", {"changes": []}, from_version=1),
}

NOT_OVER_MCP = set(SAMPLES)
