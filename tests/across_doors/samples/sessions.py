from tests.across_doors.staging import Sample

NOT_OVER_MCP = {"session_start"}

SAMPLES = {"session_start": [Sample("open", lambda work: {"project_id": work.project_id}, "reader")]}
