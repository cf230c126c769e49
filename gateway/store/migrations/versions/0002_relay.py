"""Relayed conversations, and the settings and real card of each agent."""

from alembic import op

revision = "0002"
down_revision = "0001"

_CHANGES = """
ALTER TABLE agents ADD COLUMN secrets VARCHAR;
ALTER TABLE agents ADD COLUMN public BOOLEAN;
ALTER TABLE agents ADD COLUMN full_card VARCHAR;
ALTER TABLE agents ADD COLUMN shared_contexts_until {big};
UPDATE agents SET card_due_at = 0, shared_contexts_until = (SELECT seq FROM log_head) WHERE subject IS NOT NULL;

ALTER TABLE messages ADD COLUMN original VARCHAR;
ALTER TABLE artifacts ADD COLUMN original VARCHAR;

CREATE TABLE artifact_tails (
    handoff_id VARCHAR NOT NULL, artifact_id VARCHAR NOT NULL, tail VARCHAR NOT NULL,
    PRIMARY KEY (handoff_id, artifact_id)
);

CREATE TABLE conversations (
    handoff_id VARCHAR NOT NULL, sender VARCHAR NOT NULL, agent VARCHAR NOT NULL, relayed BOOLEAN NOT NULL,
    passes_secrets BOOLEAN NOT NULL, needs_authorization BOOLEAN NOT NULL, last_sent {big} NOT NULL,
    context_key VARCHAR NOT NULL, remote_context VARCHAR, task_metadata VARCHAR, due_at {big}, PRIMARY KEY (handoff_id)
);
CREATE INDEX conversations_by_context ON conversations (context_key);
CREATE INDEX conversations_by_due_time ON conversations (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE conversation_entries (
    seq {big} NOT NULL, last_seq {big} NOT NULL, handoff_id VARCHAR NOT NULL, from_sender BOOLEAN NOT NULL,
    sealed VARCHAR NOT NULL, PRIMARY KEY (seq)
);
CREATE INDEX conversation_entries_by_handoff ON conversation_entries (handoff_id, seq)
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
