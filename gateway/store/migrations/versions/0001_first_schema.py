"""The first schema. The models beside each family's code say what the columns mean."""

from alembic import op

revision = "0001"
down_revision = None

_TABLES = """
CREATE TABLE log_head (
    id {big} NOT NULL, seq {big} NOT NULL, at {big} NOT NULL, hash VARCHAR NOT NULL, PRIMARY KEY (id)
);

CREATE TABLE events (
    seq {big} NOT NULL, at {big} NOT NULL, action VARCHAR NOT NULL, subject VARCHAR, agent VARCHAR, door VARCHAR,
    project_id VARCHAR, handoff_id VARCHAR, chain_id VARCHAR, from_state VARCHAR, to_state VARCHAR, version INTEGER,
    detail VARCHAR, trace_id VARCHAR, span_id VARCHAR, hash VARCHAR NOT NULL, PRIMARY KEY (seq)
);
CREATE INDEX events_by_chain ON events (chain_id, seq) WHERE chain_id IS NOT NULL;
CREATE INDEX events_by_project ON events (project_id, seq) WHERE project_id IS NOT NULL;
CREATE INDEX events_by_taker ON events (agent, seq) WHERE action = 'resume';
CREATE INDEX events_by_trace ON events (trace_id) WHERE trace_id IS NOT NULL AND to_state IS NOT NULL;

CREATE TABLE keys (
    name VARCHAR NOT NULL, sealed VARCHAR NOT NULL, PRIMARY KEY (name)
);

CREATE TABLE projects (
    id VARCHAR NOT NULL, name VARCHAR NOT NULL, kind VARCHAR NOT NULL, created_at {big} NOT NULL, PRIMARY KEY (id)
);

CREATE TABLE members (
    subject VARCHAR NOT NULL, project_id VARCHAR NOT NULL REFERENCES projects (id), role VARCHAR NOT NULL,
    created_at {big} NOT NULL, granted_role VARCHAR, due_at {big}, PRIMARY KEY (subject, project_id)
);
CREATE INDEX ix_members_project_id ON members (project_id);
CREATE INDEX members_by_due_time ON members (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE repositories (
    key VARCHAR NOT NULL, project_id VARCHAR NOT NULL REFERENCES projects (id), seq {big} NOT NULL, linked_by VARCHAR,
    PRIMARY KEY (key, project_id)
);

CREATE TABLE tokens (
    id VARCHAR NOT NULL, hash VARCHAR NOT NULL, subject VARCHAR NOT NULL, agent VARCHAR, scopes VARCHAR NOT NULL,
    created_at {big} NOT NULL, expires_at {big}, revoked_at {big}, kind VARCHAR NOT NULL, name VARCHAR,
    grant_id VARCHAR, made_with VARCHAR, PRIMARY KEY (id)
);
CREATE UNIQUE INDEX ix_tokens_hash ON tokens (hash);
CREATE INDEX ix_tokens_subject ON tokens (subject);
CREATE INDEX tokens_by_grant ON tokens (grant_id) WHERE grant_id IS NOT NULL;

CREATE TABLE handoffs (
    seq {big} NOT NULL, id VARCHAR NOT NULL, code VARCHAR NOT NULL, project_id VARCHAR NOT NULL,
    thread_id VARCHAR NOT NULL, session_id VARCHAR, chain_id VARCHAR NOT NULL, predecessor_id VARCHAR,
    successor_id VARCHAR, retry_of_id VARCHAR, author VARCHAR NOT NULL, token_agent VARCHAR, claimed_agent VARCHAR,
    source_key VARCHAR, door VARCHAR NOT NULL, save_intent VARCHAR NOT NULL, traceparent VARCHAR, tracestate VARCHAR,
    create_key VARCHAR, create_digest VARCHAR, version INTEGER NOT NULL, goal VARCHAR NOT NULL, name VARCHAR,
    name_key VARCHAR, status VARCHAR NOT NULL, target_agent VARCHAR, target_key VARCHAR, assignee VARCHAR,
    assignee_key VARCHAR, visibility VARCHAR NOT NULL, branch VARCHAR, term_count INTEGER NOT NULL,
    state VARCHAR NOT NULL, approved BOOLEAN NOT NULL, kept BOOLEAN NOT NULL, lapses INTEGER NOT NULL, deadline {big},
    due_at {big}, holder VARCHAR, holder_agent VARCHAR, holder_key VARCHAR, holder_session VARCHAR, resume_key VARCHAR,
    lease VARCHAR, lease_length {big}, waiting_since {big}, held_since {big}, held_span VARCHAR,
    changed_seq {big} NOT NULL, created_at {big} NOT NULL, updated_at {big} NOT NULL, deleted_at {big},
    cites BOOLEAN NOT NULL, PRIMARY KEY (seq)
);
CREATE INDEX handoffs_by_chain ON handoffs (chain_id, seq);
CREATE INDEX handoffs_by_change ON handoffs (project_id, changed_seq);
CREATE INDEX handoffs_by_create_key ON handoffs (create_key) WHERE create_key IS NOT NULL;
CREATE INDEX handoffs_by_due_time ON handoffs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX handoffs_by_inbox ON handoffs (target_key, state, changed_seq) WHERE target_key IS NOT NULL;
CREATE INDEX handoffs_by_name ON handoffs (name_key) WHERE name_key IS NOT NULL;
CREATE INDEX handoffs_by_original ON handoffs (retry_of_id) WHERE retry_of_id IS NOT NULL;
CREATE INDEX handoffs_by_state ON handoffs (project_id, state, changed_seq);
CREATE INDEX handoffs_by_target ON handoffs (target_key, state, seq) WHERE target_key IS NOT NULL;
CREATE INDEX handoffs_by_thread ON handoffs (thread_id);
CREATE INDEX handoffs_lapsed ON handoffs (project_id, state, changed_seq) WHERE state = 'open' AND holder IS NOT NULL;
CREATE UNIQUE INDEX ix_handoffs_code ON handoffs (code);
CREATE UNIQUE INDEX ix_handoffs_id ON handoffs (id);

CREATE TABLE citations (
    handoff_id VARCHAR NOT NULL, kind VARCHAR NOT NULL, record_id VARCHAR NOT NULL, direct BOOLEAN NOT NULL,
    PRIMARY KEY (handoff_id, kind, record_id)
);
CREATE INDEX ix_citations_record_id ON citations (record_id);

CREATE TABLE versions (
    handoff_id VARCHAR NOT NULL, version INTEGER NOT NULL, seq {big} NOT NULL, packet VARCHAR NOT NULL,
    PRIMARY KEY (handoff_id, version)
);

CREATE TABLE messages (
    seq {big} NOT NULL, handoff_id VARCHAR NOT NULL, message VARCHAR NOT NULL, PRIMARY KEY (seq)
);
CREATE INDEX ix_messages_handoff_id ON messages (handoff_id);

CREATE TABLE artifacts (
    seq {big} NOT NULL, position INTEGER NOT NULL, handoff_id VARCHAR NOT NULL, artifact VARCHAR NOT NULL,
    PRIMARY KEY (seq, position)
);
CREATE INDEX ix_artifacts_handoff_id ON artifacts (handoff_id);

CREATE TABLE people (
    subject VARCHAR NOT NULL, issuer VARCHAR NOT NULL, provider_subject VARCHAR NOT NULL, email VARCHAR,
    groups VARCHAR NOT NULL, confirmed_at {big} NOT NULL, created_at {big} NOT NULL, offboarded_at {big},
    PRIMARY KEY (subject)
);
CREATE INDEX people_by_email ON people (email) WHERE email IS NOT NULL;
CREATE UNIQUE INDEX people_by_identity ON people (issuer, provider_subject);

CREATE TABLE admissions (
    kind VARCHAR NOT NULL, key VARCHAR NOT NULL, project_id VARCHAR NOT NULL REFERENCES projects (id), role VARCHAR,
    created_at {big} NOT NULL, PRIMARY KEY (kind, key, project_id)
);
CREATE INDEX ix_admissions_project_id ON admissions (project_id);

CREATE TABLE oauth_clients (
    id VARCHAR NOT NULL, name VARCHAR NOT NULL, redirect_uris VARCHAR NOT NULL, secret_hash VARCHAR,
    created_at {big} NOT NULL, expires_at {big}, PRIMARY KEY (id)
);
CREATE INDEX oauth_clients_by_expiry ON oauth_clients (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE logins (
    id VARCHAR NOT NULL, subject VARCHAR NOT NULL, scopes VARCHAR NOT NULL, agent VARCHAR, token_id VARCHAR,
    sealed VARCHAR, confirmed_at {big} NOT NULL, confirming_until {big}, expires_at {big}, PRIMARY KEY (id)
);
CREATE INDEX logins_by_token ON logins (token_id) WHERE token_id IS NOT NULL;

CREATE TABLE grants (
    id VARCHAR NOT NULL, login_id VARCHAR NOT NULL, client_id VARCHAR, PRIMARY KEY (id)
);
CREATE INDEX ix_grants_login_id ON grants (login_id);

CREATE TABLE oauth_codes (
    hash VARCHAR NOT NULL, kind VARCHAR NOT NULL, state VARCHAR NOT NULL, user_code_hash VARCHAR, client_id VARCHAR,
    client_name VARCHAR, scopes VARCHAR NOT NULL, redirect_uri VARCHAR, challenge VARCHAR, login_id VARCHAR,
    grant_id VARCHAR, polled_at {big}, expires_at {big} NOT NULL, PRIMARY KEY (hash)
);
CREATE INDEX oauth_codes_by_expiry ON oauth_codes (expires_at);
CREATE INDEX oauth_codes_by_user_code ON oauth_codes (user_code_hash) WHERE user_code_hash IS NOT NULL;

CREATE TABLE links (
    id VARCHAR NOT NULL, seq {big} NOT NULL, hash VARCHAR NOT NULL, created_at {big} NOT NULL, due_at {big} NOT NULL,
    subject VARCHAR, project_id VARCHAR, handoff_id VARCHAR, chain_id VARCHAR, version INTEGER, packet VARCHAR,
    revoke_hash VARCHAR, PRIMARY KEY (id)
);
CREATE INDEX links_by_due_time ON links (due_at);
CREATE INDEX links_by_handoff ON links (handoff_id) WHERE handoff_id IS NOT NULL;
CREATE INDEX links_by_project ON links (project_id, seq) WHERE project_id IS NOT NULL;
CREATE INDEX links_by_subject ON links (subject) WHERE subject IS NOT NULL;

CREATE TABLE checkpoints (
    last_seq {big} NOT NULL, first_seq {big} NOT NULL, hash VARCHAR NOT NULL, seal VARCHAR NOT NULL,
    PRIMARY KEY (last_seq)
);

CREATE TABLE usage (
    project_id VARCHAR NOT NULL, stored_bytes {big} NOT NULL, PRIMARY KEY (project_id)
);

CREATE TABLE agents (
    project_id VARCHAR NOT NULL REFERENCES projects (id), key VARCHAR NOT NULL, name VARCHAR NOT NULL,
    description VARCHAR, skills VARCHAR, created_at {big} NOT NULL, contact_at {big}, listening_until {big},
    subject VARCHAR, card_url VARCHAR, credentials VARCHAR, card VARCHAR, card_due_at {big}, error VARCHAR,
    PRIMARY KEY (project_id, key)
);
CREATE INDEX agents_remote ON agents (subject) WHERE subject IS NOT NULL;

CREATE TABLE deliveries (
    handoff_id VARCHAR NOT NULL, subject VARCHAR NOT NULL, turn VARCHAR, place VARCHAR, failures INTEGER NOT NULL,
    due_at {big}, PRIMARY KEY (handoff_id)
);
CREATE INDEX deliveries_by_agent ON deliveries (subject);
CREATE INDEX deliveries_by_due_time ON deliveries (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE subscriptions (
    id VARCHAR NOT NULL, seq {big} NOT NULL, kind VARCHAR NOT NULL, project_id VARCHAR NOT NULL, handoff_id VARCHAR,
    chain_id VARCHAR, config_id VARCHAR, sealed VARCHAR NOT NULL, receiver VARCHAR NOT NULL, subject VARCHAR NOT NULL,
    token_id VARCHAR, created_at {big} NOT NULL, state VARCHAR NOT NULL, cursor {big} NOT NULL, due_at {big} NOT NULL,
    lease VARCHAR, attempts INTEGER NOT NULL, failing_since {big}, last_error VARCHAR, PRIMARY KEY (id)
);
CREATE INDEX subscriptions_by_handoff ON subscriptions (handoff_id) WHERE handoff_id IS NOT NULL;
CREATE INDEX subscriptions_by_project ON subscriptions (project_id, seq);
CREATE INDEX subscriptions_by_state ON subscriptions (state);

CREATE TABLE outside_ids (
    digest VARCHAR NOT NULL, handoff_id VARCHAR NOT NULL, at {big} NOT NULL, remote_task VARCHAR,
    PRIMARY KEY (digest, handoff_id)
);
CREATE INDEX ix_outside_ids_handoff_id ON outside_ids (handoff_id);

CREATE TABLE observations (
    author VARCHAR NOT NULL, id VARCHAR NOT NULL, project_id VARCHAR NOT NULL, session_id VARCHAR NOT NULL,
    agent_key VARCHAR, at {big} NOT NULL, seq {big} NOT NULL, position INTEGER NOT NULL, due_at {big} NOT NULL,
    observation VARCHAR NOT NULL, PRIMARY KEY (author, id)
);
CREATE INDEX observations_by_due_time ON observations (due_at);
CREATE INDEX observations_by_session ON observations (author, project_id, session_id, at);
CREATE INDEX observations_by_time ON observations (author, project_id, at);

CREATE TABLE observed_sessions (
    author VARCHAR NOT NULL, project_id VARCHAR NOT NULL, session_id VARCHAR NOT NULL, agent VARCHAR NOT NULL,
    workspace VARCHAR, first_at {big} NOT NULL, last_at {big} NOT NULL, worked_at {big}, due_at {big} NOT NULL,
    has_news BOOLEAN NOT NULL, seen_seq {big} NOT NULL, settled_at {big} NOT NULL, finished BOOLEAN NOT NULL,
    earlier_id VARCHAR, earlier_version INTEGER, draft_id VARCHAR, drafted_at {big},
    PRIMARY KEY (author, project_id, session_id)
);
CREATE INDEX observed_sessions_by_due_time ON observed_sessions (due_at);

CREATE TABLE rescues (
    handoff_id VARCHAR NOT NULL, base_id VARCHAR, worked_at {big} NOT NULL, PRIMARY KEY (handoff_id)
);
CREATE INDEX rescues_by_base ON rescues (base_id) WHERE base_id IS NOT NULL;

CREATE TABLE memories (
    seq {big} NOT NULL, id VARCHAR NOT NULL, project_id VARCHAR, space VARCHAR NOT NULL, scope VARCHAR NOT NULL,
    scope_id VARCHAR, scope_key VARCHAR, author VARCHAR NOT NULL, author_agent VARCHAR, source VARCHAR NOT NULL,
    type VARCHAR NOT NULL, content VARCHAR NOT NULL, key VARCHAR, claim_key VARCHAR, fingerprint VARCHAR NOT NULL,
    tags VARCHAR NOT NULL, citations VARCHAR NOT NULL, branch VARCHAR, confidence FLOAT NOT NULL,
    importance FLOAT NOT NULL, term_count INTEGER NOT NULL, trust VARCHAR NOT NULL, status VARCHAR NOT NULL,
    do_not_answer_from BOOLEAN NOT NULL, valid_from {big}, valid_until {big}, learned_at {big} NOT NULL,
    retired_at {big}, due_at {big}, supersedes_id VARCHAR, superseded_by_id VARCHAR, deleted_by VARCHAR,
    version INTEGER NOT NULL, updated_at {big} NOT NULL, last_used_at {big}, uses INTEGER NOT NULL,
    helpful INTEGER NOT NULL, unhelpful INTEGER NOT NULL, PRIMARY KEY (seq)
);
CREATE UNIQUE INDEX ix_memories_id ON memories (id);
CREATE INDEX memories_by_due_time ON memories (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX memories_by_fingerprint ON memories (fingerprint, space);
CREATE INDEX memories_by_importance ON memories (space, type, importance, seq);
CREATE INDEX memories_by_key ON memories (claim_key, space) WHERE claim_key IS NOT NULL;
CREATE INDEX memories_by_status ON memories (space, status, seq);
CREATE INDEX memories_by_successor ON memories (superseded_by_id) WHERE superseded_by_id IS NOT NULL;

CREATE TABLE memory_conflicts (
    seq {big} NOT NULL, id VARCHAR NOT NULL, project_id VARCHAR, space VARCHAR NOT NULL, old_id VARCHAR NOT NULL,
    new_id VARCHAR NOT NULL, reason VARCHAR NOT NULL, resolution VARCHAR, created_at {big} NOT NULL, PRIMARY KEY (seq)
);
CREATE UNIQUE INDEX ix_memory_conflicts_id ON memory_conflicts (id);
CREATE INDEX memory_conflicts_by_new ON memory_conflicts (new_id);
CREATE INDEX memory_conflicts_by_old ON memory_conflicts (old_id);
CREATE INDEX memory_conflicts_by_space ON memory_conflicts (space, resolution, seq);

CREATE TABLE memory_vocabulary (
    term {big} NOT NULL, records INTEGER NOT NULL, PRIMARY KEY (term)
);

CREATE TABLE memory_spaces (
    space VARCHAR NOT NULL, records {big} NOT NULL, terms {big} NOT NULL, swept_at {big} NOT NULL, PRIMARY KEY (space)
);

CREATE TABLE memory_traces (
    id VARCHAR NOT NULL, subject VARCHAR NOT NULL, number {big} NOT NULL, project_id VARCHAR, query VARCHAR,
    considered VARCHAR NOT NULL, helpful BOOLEAN, judged_id VARCHAR, created_at {big} NOT NULL, due_at {big} NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX memory_traces_by_due_time ON memory_traces (due_at);
CREATE INDEX memory_traces_by_subject ON memory_traces (subject, number);

CREATE TABLE memory_corrections (
    seq {big} NOT NULL, trace_id VARCHAR NOT NULL, subject VARCHAR NOT NULL, query VARCHAR NOT NULL,
    memory_id VARCHAR NOT NULL, wrong_id VARCHAR, selected VARCHAR NOT NULL, PRIMARY KEY (seq)
);
CREATE INDEX memory_corrections_by_memory ON memory_corrections (memory_id);
CREATE INDEX memory_corrections_by_subject ON memory_corrections (subject, seq);

CREATE TABLE memory_jobs (
    author VARCHAR NOT NULL, project_id VARCHAR NOT NULL, session_id VARCHAR NOT NULL, id VARCHAR NOT NULL,
    done_through {big} NOT NULL, through {big} NOT NULL, attempts INTEGER NOT NULL, retry_at {big},
    PRIMARY KEY (author, project_id, session_id)
);

CREATE TABLE memory_vectors (
    seq {big} NOT NULL, model VARCHAR NOT NULL, vector {vector} NOT NULL, PRIMARY KEY (seq)
);
"""

_TYPES = {
    "sqlite": {"big": "INTEGER", "vector": "BLOB"},  # Only an INTEGER primary key is SQLite's row id.
    "postgresql": {"big": "BIGINT", "vector": "REAL[]"},
}
_SEARCH_INDEXES = {
    "sqlite": """
        CREATE VIRTUAL TABLE handoff_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0);
        INSERT INTO handoff_terms (handoff_terms, rank) VALUES ('secure-delete', 1);
        CREATE VIRTUAL TABLE memory_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0);
        INSERT INTO memory_terms (memory_terms, rank) VALUES ('secure-delete', 1)
    """,
    "postgresql": """
        CREATE TABLE handoff_terms (rowid BIGINT PRIMARY KEY, terms TEXT[] NOT NULL);
        CREATE INDEX handoff_terms_by_term ON handoff_terms USING gin (terms);
        CREATE TABLE memory_terms (rowid BIGINT PRIMARY KEY, terms TEXT[] NOT NULL);
        CREATE INDEX memory_terms_by_term ON memory_terms USING gin (terms) WITH (fastupdate = off)
    """,
}


def upgrade() -> None:
    connection = op.get_bind()
    database = connection.dialect.name
    for statement in (_TABLES.format_map(_TYPES[database]) + _SEARCH_INDEXES[database]).split(";"):
        connection.exec_driver_sql(statement.strip())
