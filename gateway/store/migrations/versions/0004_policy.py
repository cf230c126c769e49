"""Agents' policies, approvals and usage, and limited tokens."""

from alembic import op

revision = "0004"
down_revision = "0003"

# The log says which tokens the owner made, and so whose agent names count for a policy.
_CHANGES = """
ALTER TABLE agents ADD COLUMN policy VARCHAR;
CREATE INDEX agents_with_policy ON agents (project_id) WHERE policy IS NOT NULL;
ALTER TABLE tokens ADD COLUMN agent_is_bound BOOLEAN;
ALTER TABLE tokens ADD COLUMN only_project VARCHAR;
ALTER TABLE tokens ADD COLUMN only_for VARCHAR;
UPDATE tokens SET agent_is_bound = TRUE WHERE agent IS NOT NULL AND id IN (
    SELECT substr(detail, 14, 12) FROM events WHERE action = 'token_create' AND subject = 'owner'
);
ALTER TABLE handoffs ADD COLUMN called_by VARCHAR;
ALTER TABLE handoffs ADD COLUMN called_by_agent VARCHAR;
ALTER TABLE handoffs ADD COLUMN called_at {big};
ALTER TABLE handoffs ADD COLUMN restricted_to VARCHAR;
ALTER TABLE handoffs ADD COLUMN approval VARCHAR;
ALTER TABLE handoffs ADD COLUMN input_tokens {big};
ALTER TABLE handoffs ADD COLUMN output_tokens {big};
CREATE INDEX handoffs_by_approval ON handoffs (approval, seq) WHERE approval IS NOT NULL;
CREATE TABLE held_requests (
    handoff_id VARCHAR NOT NULL PRIMARY KEY,
    sealed VARCHAR NOT NULL
);
CREATE TABLE agent_usage (
    project_id VARCHAR NOT NULL,
    agent_key VARCHAR NOT NULL,
    day INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    calls {big} NOT NULL,
    completed {big} NOT NULL,
    failed {big} NOT NULL,
    duration {big} NOT NULL,
    longest {big} NOT NULL,
    input_tokens {big} NOT NULL,
    output_tokens {big} NOT NULL,
    PRIMARY KEY (project_id, agent_key, day, subject)
)
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
