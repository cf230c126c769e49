from tests.across_doors.staging import Sample, lease_of, move, on

NOT_OVER_MCP = {"delete"}

SAMPLES = {
    "create": [
        Sample("open", lambda work: {"goal": "Paint it", "project_id": work.project_id}, "writer", {"state": "open"}),
        Sample(
            "accepted",
            lambda work: {"goal": "Paint it", "supersedes_handoff_id": work.reference} | lease_of(work),
            "writer",
            {"state": "open"},
        ),
    ],
    "get": on("accepted", "reader", {"state": "accepted"}),
    "search": [
        Sample("open", lambda work: {"query": "zeppelin"}, "anyone"),
        Sample("open", lambda work: {"query": work.reference}, "anyone"),
        Sample("open", lambda work: {"query": "zeppelin", "project_id": work.project_id}, "reader"),
    ],
    "list": [
        Sample("open", lambda work: {}, "anyone"),
        Sample("open", lambda work: {"project_id": work.project_id}, "reader"),
    ],
    "resume": [*move("open", "accepted"), *move("accepted", "accepted", force=True)],
    "peek": on("open", "reader", {"state": "open"}),
    "update": on("accepted", "writer", {"version": 2}, summary="Two quotes are in"),
    "complete": move("accepted", "completed", result="4 million"),
    "fail": move("accepted", "failed", text="Nobody builds them"),
    "release": move("accepted", "open", text="Out of time"),
    "decline": move("open", "declined", text="Not my field"),
    "cancel": move("open", "cancelled", text="No longer needed"),
    "ask": move("accepted", "waiting", text="How tall?"),
    "answer": move("waiting", "accepted", text="Euros"),
    "comment": move("accepted", "accepted", text="Halfway there"),
    "attach": move("accepted", "accepted", artifacts=[{"name": "quote", "parts": [{"text": "4 million"}]}]),
    "keep": on("open", "writer", {"expires_at": None}),
    "approve": move("draft", "open"),
    "renew": move("accepted", "accepted"),
    "retry": move("cancelled", "open"),
    "delete": on("open", "writer", {}),
}
