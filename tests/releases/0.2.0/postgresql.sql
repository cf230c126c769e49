SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.admissions (
    kind character varying NOT NULL,
    key character varying NOT NULL,
    project_id character varying NOT NULL,
    role character varying,
    created_at bigint NOT NULL
);
CREATE TABLE public.agent_usage (
    project_id character varying NOT NULL,
    agent_key character varying NOT NULL,
    day integer NOT NULL,
    subject character varying NOT NULL,
    calls bigint NOT NULL,
    completed bigint NOT NULL,
    failed bigint NOT NULL,
    duration bigint NOT NULL,
    longest bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL
);
CREATE TABLE public.agents (
    project_id character varying NOT NULL,
    key character varying NOT NULL,
    name character varying NOT NULL,
    description character varying,
    skills character varying,
    created_at bigint NOT NULL,
    contact_at bigint,
    listening_until bigint,
    subject character varying,
    card_url character varying,
    credentials character varying,
    card character varying,
    card_due_at bigint,
    error character varying,
    secrets character varying,
    public boolean,
    full_card character varying,
    shared_contexts_until bigint,
    policy character varying,
    instances character varying,
    oauth character varying,
    confirmed_urls character varying
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.artifact_tails (
    handoff_id character varying NOT NULL,
    artifact_id character varying NOT NULL,
    tail character varying NOT NULL
);
CREATE TABLE public.artifacts (
    seq bigint NOT NULL,
    "position" integer NOT NULL,
    handoff_id character varying NOT NULL,
    artifact character varying NOT NULL,
    original character varying
);
CREATE TABLE public.checkpoints (
    last_seq bigint NOT NULL,
    first_seq bigint NOT NULL,
    hash character varying NOT NULL,
    seal character varying NOT NULL
);
CREATE TABLE public.citations (
    handoff_id character varying NOT NULL,
    kind character varying NOT NULL,
    record_id character varying NOT NULL,
    direct boolean NOT NULL
);
CREATE TABLE public.conversation_entries (
    seq bigint NOT NULL,
    last_seq bigint NOT NULL,
    handoff_id character varying NOT NULL,
    from_sender boolean NOT NULL,
    sealed character varying NOT NULL
);
CREATE TABLE public.conversations (
    handoff_id character varying NOT NULL,
    sender character varying NOT NULL,
    agent character varying NOT NULL,
    relayed boolean NOT NULL,
    passes_secrets boolean NOT NULL,
    needs_authorization boolean NOT NULL,
    last_sent bigint NOT NULL,
    context_key character varying NOT NULL,
    remote_context character varying,
    task_metadata character varying,
    due_at bigint,
    instance character varying
);
CREATE TABLE public.deliveries (
    handoff_id character varying NOT NULL,
    subject character varying NOT NULL,
    turn character varying,
    place character varying,
    failures integer NOT NULL,
    due_at bigint,
    instance character varying
);
CREATE TABLE public.events (
    seq bigint NOT NULL,
    at bigint NOT NULL,
    action character varying NOT NULL,
    subject character varying,
    agent character varying,
    door character varying,
    project_id character varying,
    handoff_id character varying,
    chain_id character varying,
    from_state character varying,
    to_state character varying,
    version integer,
    detail character varying,
    trace_id character varying,
    span_id character varying,
    hash character varying NOT NULL
);
CREATE TABLE public.grants (
    id character varying NOT NULL,
    login_id character varying NOT NULL,
    client_id character varying,
    must_sign boolean
);
CREATE TABLE public.handoff_terms (
    rowid bigint NOT NULL,
    terms text[] NOT NULL
);
CREATE TABLE public.handoffs (
    seq bigint NOT NULL,
    id character varying NOT NULL,
    code character varying NOT NULL,
    project_id character varying NOT NULL,
    thread_id character varying NOT NULL,
    session_id character varying,
    chain_id character varying NOT NULL,
    predecessor_id character varying,
    successor_id character varying,
    retry_of_id character varying,
    author character varying NOT NULL,
    token_agent character varying,
    claimed_agent character varying,
    source_key character varying,
    door character varying NOT NULL,
    save_intent character varying NOT NULL,
    traceparent character varying,
    tracestate character varying,
    create_key character varying,
    create_digest character varying,
    version integer NOT NULL,
    goal character varying NOT NULL,
    name character varying,
    name_key character varying,
    status character varying NOT NULL,
    target_agent character varying,
    target_key character varying,
    assignee character varying,
    assignee_key character varying,
    visibility character varying NOT NULL,
    branch character varying,
    term_count integer NOT NULL,
    state character varying NOT NULL,
    approved boolean NOT NULL,
    kept boolean NOT NULL,
    lapses integer NOT NULL,
    deadline bigint,
    due_at bigint,
    holder character varying,
    holder_agent character varying,
    holder_key character varying,
    holder_session character varying,
    resume_key character varying,
    lease character varying,
    lease_length bigint,
    waiting_since bigint,
    held_since bigint,
    held_span character varying,
    changed_seq bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    deleted_at bigint,
    cites boolean NOT NULL,
    unindexed_seq bigint,
    called_by character varying,
    called_by_agent character varying,
    called_at bigint,
    restricted_to character varying,
    approval character varying,
    input_tokens bigint,
    output_tokens bigint,
    caller_proof character varying,
    parent_id character varying,
    parent_chain_id character varying,
    tree_id character varying,
    depth integer,
    has_parts boolean,
    priority integer,
    queued_at bigint
);
CREATE TABLE public.held_requests (
    handoff_id character varying NOT NULL,
    sealed character varying NOT NULL
);
CREATE TABLE public.keys (
    name character varying NOT NULL,
    sealed character varying NOT NULL
);
CREATE TABLE public.links (
    id character varying NOT NULL,
    seq bigint NOT NULL,
    hash character varying NOT NULL,
    created_at bigint NOT NULL,
    due_at bigint NOT NULL,
    subject character varying,
    project_id character varying,
    handoff_id character varying,
    chain_id character varying,
    version integer,
    packet character varying,
    revoke_hash character varying,
    tells_reason boolean
);
CREATE TABLE public.log_head (
    id bigint NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    hash character varying NOT NULL,
    jumped_at bigint
);
CREATE TABLE public.logins (
    id character varying NOT NULL,
    subject character varying NOT NULL,
    scopes character varying NOT NULL,
    agent character varying,
    token_id character varying,
    sealed character varying,
    confirmed_at bigint NOT NULL,
    confirming_until bigint,
    expires_at bigint
);
CREATE TABLE public.members (
    subject character varying NOT NULL,
    project_id character varying NOT NULL,
    role character varying NOT NULL,
    created_at bigint NOT NULL,
    granted_role character varying,
    due_at bigint
);
CREATE TABLE public.memories (
    seq bigint NOT NULL,
    id character varying NOT NULL,
    project_id character varying,
    space character varying NOT NULL,
    scope character varying NOT NULL,
    scope_id character varying,
    scope_key character varying,
    author character varying NOT NULL,
    author_agent character varying,
    source character varying NOT NULL,
    type character varying NOT NULL,
    content character varying NOT NULL,
    key character varying,
    claim_key character varying,
    fingerprint character varying NOT NULL,
    tags character varying NOT NULL,
    citations character varying NOT NULL,
    branch character varying,
    confidence double precision NOT NULL,
    importance double precision NOT NULL,
    term_count integer NOT NULL,
    trust character varying NOT NULL,
    status character varying NOT NULL,
    do_not_answer_from boolean NOT NULL,
    valid_from bigint,
    valid_until bigint,
    learned_at bigint NOT NULL,
    retired_at bigint,
    due_at bigint,
    supersedes_id character varying,
    superseded_by_id character varying,
    deleted_by character varying,
    version integer NOT NULL,
    updated_at bigint NOT NULL,
    last_used_at bigint,
    uses integer NOT NULL,
    helpful integer NOT NULL,
    unhelpful integer NOT NULL,
    restated_seq bigint
);
CREATE TABLE public.memory_conflicts (
    seq bigint NOT NULL,
    id character varying NOT NULL,
    project_id character varying,
    space character varying NOT NULL,
    old_id character varying NOT NULL,
    new_id character varying NOT NULL,
    reason character varying NOT NULL,
    resolution character varying,
    created_at bigint NOT NULL
);
CREATE TABLE public.memory_corrections (
    seq bigint NOT NULL,
    trace_id character varying NOT NULL,
    subject character varying NOT NULL,
    query character varying NOT NULL,
    memory_id character varying NOT NULL,
    wrong_id character varying,
    selected character varying NOT NULL
);
CREATE TABLE public.memory_jobs (
    author character varying NOT NULL,
    project_id character varying NOT NULL,
    session_id character varying NOT NULL,
    id character varying NOT NULL,
    done_through bigint NOT NULL,
    through bigint NOT NULL,
    attempts integer NOT NULL,
    retry_at bigint
);
CREATE TABLE public.memory_spaces (
    space character varying NOT NULL,
    records bigint NOT NULL,
    terms bigint NOT NULL,
    swept_at bigint NOT NULL
);
CREATE TABLE public.memory_terms (
    rowid bigint NOT NULL,
    terms text[] NOT NULL
);
CREATE TABLE public.memory_vectors (
    seq bigint NOT NULL,
    model character varying NOT NULL,
    vector real[] NOT NULL
);
CREATE TABLE public.memory_vocabulary (
    term bigint NOT NULL,
    records integer NOT NULL
);
CREATE TABLE public.messages (
    seq bigint NOT NULL,
    handoff_id character varying NOT NULL,
    message character varying NOT NULL,
    original character varying
);
CREATE TABLE public.oauth_clients (
    id character varying NOT NULL,
    name character varying NOT NULL,
    redirect_uris character varying NOT NULL,
    secret_hash character varying,
    created_at bigint NOT NULL,
    expires_at bigint
);
CREATE TABLE public.oauth_codes (
    hash character varying NOT NULL,
    kind character varying NOT NULL,
    state character varying NOT NULL,
    user_code_hash character varying,
    client_id character varying,
    client_name character varying,
    scopes character varying NOT NULL,
    redirect_uri character varying,
    challenge character varying,
    login_id character varying,
    grant_id character varying,
    polled_at bigint,
    expires_at bigint NOT NULL,
    must_sign boolean
);
CREATE TABLE public.observations (
    author character varying NOT NULL,
    id character varying NOT NULL,
    project_id character varying NOT NULL,
    session_id character varying NOT NULL,
    agent_key character varying,
    at bigint NOT NULL,
    seq bigint NOT NULL,
    "position" integer NOT NULL,
    due_at bigint NOT NULL,
    observation character varying NOT NULL
);
CREATE TABLE public.observed_sessions (
    author character varying NOT NULL,
    project_id character varying NOT NULL,
    session_id character varying NOT NULL,
    agent character varying NOT NULL,
    workspace character varying,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL,
    worked_at bigint,
    due_at bigint NOT NULL,
    has_news boolean NOT NULL,
    seen_seq bigint NOT NULL,
    settled_at bigint NOT NULL,
    finished boolean NOT NULL,
    earlier_id character varying,
    earlier_version integer,
    draft_id character varying,
    drafted_at bigint
);
CREATE TABLE public.outside_ids (
    digest character varying NOT NULL,
    handoff_id character varying NOT NULL,
    at bigint NOT NULL,
    remote_task character varying
);
CREATE TABLE public.people (
    subject character varying NOT NULL,
    issuer character varying NOT NULL,
    provider_subject character varying NOT NULL,
    email character varying,
    groups character varying NOT NULL,
    confirmed_at bigint NOT NULL,
    created_at bigint NOT NULL,
    offboarded_at bigint,
    groups_until bigint
);
CREATE TABLE public.projects (
    id character varying NOT NULL,
    name character varying NOT NULL,
    kind character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.recall_traces (
    id character varying NOT NULL,
    subject character varying NOT NULL,
    number bigint NOT NULL,
    project_id character varying,
    query character varying,
    considered character varying NOT NULL,
    helpful boolean,
    judged_id character varying,
    created_at bigint NOT NULL,
    due_at bigint NOT NULL
);
CREATE TABLE public.repositories (
    key character varying NOT NULL,
    project_id character varying NOT NULL,
    seq bigint NOT NULL,
    linked_by character varying
);
CREATE TABLE public.rescues (
    handoff_id character varying NOT NULL,
    base_id character varying,
    worked_at bigint NOT NULL
);
CREATE TABLE public.submissions (
    id character varying NOT NULL,
    sealed character varying,
    written_at bigint NOT NULL,
    ends_at bigint NOT NULL
);
CREATE TABLE public.subscriptions (
    id character varying NOT NULL,
    seq bigint NOT NULL,
    kind character varying NOT NULL,
    project_id character varying NOT NULL,
    handoff_id character varying,
    chain_id character varying,
    config_id character varying,
    sealed character varying NOT NULL,
    receiver character varying NOT NULL,
    subject character varying NOT NULL,
    token_id character varying,
    created_at bigint NOT NULL,
    state character varying NOT NULL,
    cursor bigint NOT NULL,
    due_at bigint NOT NULL,
    lease character varying,
    attempts integer NOT NULL,
    failing_since bigint,
    last_error character varying
);
CREATE TABLE public.tokens (
    id character varying NOT NULL,
    hash character varying NOT NULL,
    subject character varying NOT NULL,
    agent character varying,
    scopes character varying NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint,
    revoked_at bigint,
    kind character varying NOT NULL,
    name character varying,
    grant_id character varying,
    made_with character varying,
    agent_is_bound boolean,
    only_project character varying,
    only_for character varying
);
CREATE TABLE public.usage (
    project_id character varying NOT NULL,
    stored_bytes bigint NOT NULL
);
CREATE TABLE public.versions (
    handoff_id character varying NOT NULL,
    version integer NOT NULL,
    seq bigint NOT NULL,
    packet character varying NOT NULL
);
INSERT INTO public.admissions VALUES ('email', 'dee@example.com', 'team', 'reader', 1798723472132447);
INSERT INTO public.admissions VALUES ('group', 'corp:pilots', 'team', 'writer', 1798723472177163);


--
-- Data for Name: agent_usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agent_usage VALUES ('team', 'translator', 20818, 'ana', 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.agent_usage VALUES ('team', 'builder', 20818, 'ana', 1, 0, 1, 43298, 43298, 0, 0);
INSERT INTO public.agent_usage VALUES ('team', 'porter', 20818, 'ana', 2, 1, 0, 389967, 389967, 12, 3);
INSERT INTO public.agent_usage VALUES ('team', 'payer', 20818, 'ben', 2, 0, 0, 0, 0, 0, 0);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agents VALUES ('team', 'porter', 'porter', NULL, NULL, 1798723596401768, 1798723596721636, NULL, 'remote-1ae81de8698b', 'http://127.0.0.1:37193/a/b', NULL, '{"description":"Turns documents into French.","skills":[{"name":"Translation","description":"Keeps the layout.","tags":["locale"]}]}', 1798727196721636, NULL, 'pass', NULL, 'EKw9CC74CfxqpzUI0bIy4S5eHIlqam8cGlMldid6NIWP85rPHLdAESHunrCQbqBXIRVlC8iIHWi4B4YgNTsOHPCCDAN67mxDM2jx9SyqZAZ02h03psfRznIXEenq+HArcNJiLrMuHhsLRtFj2+/FmrPY56EQ/c2PKsOCNnORt1yzq4qo0Z/paspvCXu2sSQhrqnSLqHw4O5cNiLeJmM+CyWxfNMk9FqHX/f2IsdjXuMoUu3v5WboGJCN7zobM0XfM557H+ELe6Ujox3P66/rZEfBNb2KT4ptjYh2m4oFNmbBybi8sqifchHaEXIW2FgFhWR+G4wvROiGPWELdwUlFgbd+iuxpW+NyTDuJyZ9B69URuJare6UGsUe6Dc9SIS2MNTUQ7DHH90O+Xau3g5iO1FF4m75Mce6cx53OKsm14yWjoDR0letLQ2V5aOn3CeKzekF35qmoactvOwlTeqILfT33U2rhUZKZNI=', NULL, NULL, '[{"id":"first","card_url":"http://127.0.0.1:37193/a/b","contact_at":1798723596721636,"named":{"origins":["http://127.0.0.1:37193"],"token_urls":[]},"endpoint":"RK70Ntsvesw864wf7an6kXrWUlEoldzOJARFEJxivvZQFwh5p5CldhO6XqJQV7Bk1FCm96l3s/ewnBf1htvJsQ28aOAFjpUPC4Ub7TYkGZI5jwgBZbTSOnV+rZwOPQdkKXD4mdVFV96CikZQc2R5NqhTWtDQBFr719Zb3x/anbtwI+rwypsCFSSpJzPxBC0sTypdL5AdIu3tZeYvGA8A7NhoELHW56ggzqj7FH72dIHHrD26"}]', NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'payer', 'payer', NULL, NULL, 1798723597843170, 1798723598314756, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"callers":["ben"],"workers":["agent:payer"],"tasks":"caller","approval":true,"approvers":["ana"],"max_active":9,"max_daily_per_caller":50}', NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'planner', 'planner', NULL, NULL, 1798723471888800, 1798723593239575, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'translator', 'translator', NULL, NULL, 1798723472324658, NULL, NULL, 'remote-3dbcc5fa8a70', 'http://127.0.0.1:51107/agent', 'IJixBr+sec06B8tPS8wKPU+6ZGYkfkSupMVEzQfVXh3jlOZE3jyJ1ndL27q1iupSlvB2j5/k+VRXwtOj1yiD2OLAZQ+rwRzj', NULL, 1798723623825381, 'It cannot be reached.', 'pass', NULL, NULL, NULL, NULL, '[{"id":"first","card_url":"http://127.0.0.1:51107/agent","error":"It cannot be reached."}]', NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'surveyor', 'surveyor', NULL, NULL, 1798723472831410, NULL, NULL, 'remote-9179e32fc181', 'http://127.0.0.1:51107/a', NULL, NULL, 1798723623825381, 'It cannot be reached.', 'mask', true, NULL, NULL, NULL, '[{"id":"first","card_url":"http://127.0.0.1:51107/a","error":"It cannot be reached."},{"id":"440830","card_url":"http://127.0.0.1:51107/b","error":"It cannot be reached."}]', 'OWNRMlq5Ozx+7E0qFlOAjMjIYvLOzccXjObpm4lnn58L1Ivp4G3j2pKPmXI9SVoj2xVOdqAEQrNvgUux1iNwnEXvtpRQ4Y6AdfBAmcMYIWzCM+zVy2dfUC8iGe3cWG7S2vtyKJ9+8fy4z6zdE5kqwTkNe/zkqSAtYNeyuzHsrgJnJbGmddZQWxtvBOL8qfUXkkk8dYU31+D+8KzcHammTVARuSUyNytFU11GiKjGXKQece2ThWGvD4LMNEcrmK9GTXTMObX5m8J2UqXpDodye9ReSty4cDQPeyiVScbXPbrDPMXmZ80BebGfa/4=', '["http://127.0.0.1:51107/c"]');
INSERT INTO public.agents VALUES ('team', 'builder', 'builder', NULL, NULL, 1798723471918612, 1798723593920397, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0011');


--
-- Data for Name: artifact_tails; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifact_tails VALUES ('01a2cc47-f363-7748-8554-34726f8dc9a0', 'notes', '{"text":"So far, ghp_","file":"","withheld":false}');


--
-- Data for Name: artifacts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifacts VALUES (48, 0, '01a2cc47-e803-79ca-926e-e5546776764e', '{"artifact_id":"01a2cc47-ea8f-7135-a767-59cc56ef8546","name":"quote","parts":[{"text":"4 million"},{"data":{"a":1}},{"raw":"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0+P0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6e3x9fn+AgYKDhIWGh4iJiouMjY6PkJGSk5SVlpeYmZqbnJ2en6ChoqOkpaanqKmqq6ytrq+wsbKztLW2t7i5uru8vb6/wMHCw8TFxsfIycrLzM3Oz9DR0tPU1dbX2Nna29zd3t/g4eLj5OXm5+jp6uvs7e7v8PHy8/T19vf4+fr7/P3+/w==","filename":"plan.bin"}]}', NULL);
INSERT INTO public.artifacts VALUES (49, 0, '01a2cc47-e803-79ca-926e-e5546776764e', '{"artifact_id":"result","name":"result","parts":[{"text":"4 million"}]}', NULL);
INSERT INTO public.artifacts VALUES (65, 0, '01a2cc47-ef6e-752f-9a90-d49cb7be4232', '{"artifact_id":"result","name":"result","parts":[{"text":"Cut"}]}', NULL);
INSERT INTO public.artifacts VALUES (70, 0, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '{"artifact_id":"d141479d-227c-4521-8556-7ff8db29d755","parts":[{"text":"You said: Open the zeppelinanswered door with password=[REDACTED:password]"}],"metadata":{"usage":{"output_tokens":3,"input_tokens":12}},"last_chunk":false}', 'lnDBuB22/IMMSlh+o5GxsMvHIhJoIRfTbwgrcu5jx/d9twg+GCZxB+J98+09XNY9UZUG8K3ed78ZPJKMMHPm3lYM0CnFQd0DkYJe+zG5Cc4lVPxz9rbZFSJrGT/lteauWM+ivTMKEDjmRNy8cZY+HECk18zIpMlSyXYGgwbg9K05aIvB0qyRF3Dm7PAk0vE2Yyjt2iY96jCFim3kwdhgv4qdlGSyq3QCKR7o9AfH/Dpqj3BGqTrvXQYhYyMpGygWppBm7pi7q7DAFi32uTZ0l901dvE8SuD1BvftunIrn/Xv1tEELR6SLL0x5Cu8o55XGYFeTCakeDAy2sGu');
INSERT INTO public.artifacts VALUES (70, 1, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '{"artifact_id":"result","name":"result","parts":[{"text":"You said: Open the zeppelinanswered door with password=[REDACTED:password]"}],"derived_from":"artifacts"}', 'eyb+QkHzIyjTb/KAW5Wjk3Qmwe83sipBbsUXsuq5UdNWUeNlHjstwM/y8fHOZ7L4P03qLkJ53+wt4O7kqD3srBJBmVcLqtRr2NH7ckfG+ckZL3AKfcyVWK27QlErySdPJExx28hJWKSfdf9iJU4OcqoFaVNejJLKdVrWs95Wte38qD8s6CAyKvAp64mqkYd494fCXCbNW7GdXko4nj90QytAABd5AxVjiD9G17C42xBsB5TE1kyC5rgYQA==');
INSERT INTO public.artifacts VALUES (74, 0, '01a2cc47-f363-7748-8554-34726f8dc9a0', '{"artifact_id":"notes","parts":[{"text":"So far, ghp_"}],"last_chunk":false}', NULL);


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: citations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.citations VALUES ('01a2cc47-ed56-772b-936e-5cc19794e9f4', 'handoff', '01a2cc47-e803-79ca-926e-e5546776764e', true);
INSERT INTO public.citations VALUES ('01a2cc47-fdb4-700f-9c92-a744147a56e9', 'memory', 'db60cf6d-34a8-427d-8562-a91bcd83b63a', true);


--
-- Data for Name: conversation_entries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.conversation_entries VALUES (69, 69, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', false, 'gahqALbMIBAj81yW1Ak0kkvkizGjMvoADX+Ol7fX9bzNVY3Uc1KyktNWd8EsOFlKbcJjln4URMylNfuEPBm7/gjTVS6yvMKgBIj6c32wrRAkpKmjkMibcBPaJ5lfe10mluU1bdj5gpTHrWyPh/gZUYL6MY3L4pZBtIagggKqxX1WWSb1ptY5cy4aEUX43bnGDLI9oKvSK9PSYqWDbHDJPLRORjlUay6u2H3znCN0EkIZh5kXK+3TKTbUhg+M+qTaK8rnZUme2F1/P8eY5vuX2N7FEMFMOXDUdiOLEcjRnmjXefXt1nqOfG6kKGIR5X8/sVTtkV4KVIPqoXPDH0kMihp/tfuJAUXvXYBHJgUiBNSUV8MgllNnx0W5/u2lqjXY+y0VlvMDRuk+oq/3sVc06DtSsiaHm41+ptLKx9rT8HQjxxIuRuYwm2enknfORGCoX3Fi+QSLumrTmi6Ah9TD3FTi3v31Vu5DdSvUBXNBngbpqJZn3DDbIJbhyhTsXT/Jp8PYwZnpf4X/KVZmuMA0RwO3niAyIdE2aUUPBWuydGs62l7aC2+7fL5HfGOD/cIhm+mfcEbs/Klh4CczdIPY3puthghHmLICkL1/1pTfCLhthBs/jn0wZ2ayfMXm4tRjhA1dUrJE8xn+Dgg=');
INSERT INTO public.conversation_entries VALUES (70, 70, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', false, 'o/tDIl7wrHLOaCedmdyKQFCw8GzvjNXVasFpOCPaHbAgVEhkJEG929gsRGU2/DSIvgMaIltKyvrFkzD/+92ofN1lqr0gqeS9zI7Zezcpwix6/M+Ga0Rn2lZkQHKBTcPHL7jRYkJ6QG22z57IVppj/f2YX/AdWceBiRnBC0eOTlDA999jB22f0ZTzOAAZV5lciHsxpsDeleKOFI/SgEeoa/EWu6czkAkc+iTvvwi+UK8+4xl+Xju7q3+1A4djgBgavpl9LusuOwUfwaMpAt12NL5rHxWytC3STycGj5LrSuXImK/7hXJ+QROddVAP77HkSWshO2SyZGtPz5AZ556rs+CjB6K1PWCJhMDVFvlcD6tiKrtWsM4bdEUnmCppsxcCjuO6QhxxyhFr8tly8XmQhRCt9iKESW0JpgSr1I6t/4yz6qc3mjGP9sMpZXtZcrP2zONzzq2JBGaEPYjhVjYqT65Dykkwu0zvJYD71nFChQB1BoxyKZkpcta6m+1UFy2kus8Z+xeNDN5lMF9UDR6H7eHsKtwZIJi5o2yOncu9SuOeCmN5QSVBeXA5nGm+tuFkpuZgu6xxrBT6vM1Uvx8JGvF7PV6ilCtIXSBVmWBQDRHhEL5NXO50UMDR0f2egff6Bn2D7RTx2phYahF00LJhgNdmXQsl5Gck9xD2y8QPEMVmYqjSuzc1swbCZekUoKAd8cShbn09T1Q5noxXZQpmgy9h+/BqL5Qaj8KGhRTSEZQ58LtoQrAoZp9DgBAYRM9Ql4XymCjY6UYN');
INSERT INTO public.conversation_entries VALUES (73, 73, '01a2cc47-f363-7748-8554-34726f8dc9a0', false, 'Q3pnMjV4GdN/TfqV9AB5zEgqzXFVhEshTNbbexTbtwNIJHoiy6FbRnFSk4R7Y1xVSnY5Z5hXUoXz+NXO7v+szyJ8s5IK7Tvqw5yegxJWF8EchnTa3VpFI8EE3yfrgnplWbFkPfr9sF3OIodc838x3sqCPVPEm0xOlmPAFlzfFTrkbMXu/HEDQxEFZEOuTTbYMr7F91XzM431CZCXpFELg0rCOAW+HZvI2x/Q/QTl/FJ1s0efXpKxFdcMyWxQ9kcLvPqIn6324XsboWKnsXmP2PUCRqB2IM3Y0339e6ZxXXO416mhJ9ziAlLMT2EHcZo2DQA6DE8YWJUZlELy8hjScuIrjEc0zckhi1PS3+9/FhFMrHfQ572CEveOYKotwtpqT1atw1z79SGuOghO7WYawOMF8EeXyiEO6+mwJcgx+J1ItTHNqD89sArXQF+/DbOC+u1sTZlCpOrAt7XPgY44K6J1Hde+xw9vGk47o5zu+Y0oDhqtdOodCn7P365IGkQ9Vrb4+edzy+ybD2GR95SMtAzWpA0KPpO8gSuXIZDuEzc7DbVF12aYcqtzT7p0ZXR754ayEzFYEP3LC7hbZ1vJ3pQi2i4/XEYlzTQiCeCz2J8nwf+082WVrnqQH8CQ2Q2z6KNBFlhDqWs=');
INSERT INTO public.conversation_entries VALUES (74, 75, '01a2cc47-f363-7748-8554-34726f8dc9a0', false, 'weurDZHZoHiLsB8iXacRx2p84ioVLBBCxt7bCU19CsQkkciDW5oNcTU8efD+cuM8Q+QXqL0RV7dfYBZoYeQZ9dHydIlb3b6Ls6QKUOkF5nhVdqSA0I4cUNzvYY1w6HaKgPvxAQd5LZM03BdceDjIF43Et+zsqtT4Owl+v055co3dwsQfL7f9EAsB5aOq29pmvQ0Alpj+tHtnRhno7ygYcRS+iYAiyzuZ7ALOWa/L1mXAl6KKEhPiNwjoGvS931b8vXO/Tpue75Ny0XsdJSNdk2G43FyEhCVIsjDf5ATR/ECSXQxp6jy5QPdgdaxy3UQzdzhtj6gkixzN3xwRny363nlvr4ylQp9yOh2RT8kJzhoR7GbA7eFWTWGaYCdoS67pM9vQRtMea53jrCS6paSGESzDmhD0tATxfxadZmHShe/HGpsq48GfGGmvhH/pFkOqc/EyZNzAaZe42Dkxu3x7v5I/43zmut1TnV/WE7S4H7NHjivErnYBn7Es5ssnJcGJScY1Z6UF5BXZ7KEXQE22cA87B0W4O/LhoAuVLlBY87MVTSC388aaJO5odenKdvzy2rnUPYbVpQ7dxy1HRfooquaW0ZRtpZF971LmDkgwKN5c+5Rqrnhp1LzbjPfXajkLRUycDc3dPGQ0ZHRZykN6kb5dL7ZQqc7u+nuzlqQX1PrzUhqt//ZvVHxnXHX3x8DbprjFVl5TstV4eIQGrqWgyHoSenwXdLgEpLscwYZSTfCr/hlqkWxQUbeadIbXclgB6wrFbTeXzHS1jzDqaJi5pZ9Jxgq3jRvtY5poF7FTXhQPd00AVIFoB6Pdm6AltxJNubpCdc1LA5oA9vLUJtMw1a9ei+epIWNXAs/sNhs=');


--
-- Data for Name: conversations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.conversations VALUES ('01a2cc47-e537-7b51-ab9b-618c2373bd2b', 'ana', 'remote-3dbcc5fa8a70', false, true, false, 32, '65d2641d873af30a6a4dc02e97dd1165', NULL, NULL, 1798809993597463, NULL);
INSERT INTO public.conversations VALUES ('01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 'ana', 'remote-1ae81de8698b', false, true, false, 68, '65f18df350aedda7ad6998881c2cb277', 'ZBpY73CwcyOdX4WAdEEIbiXCSRHzoU9gVzI/dXbLkcPtKsmb1271w8c91v1XFU22QQdE7oLyoXDui531alPk3Q==', NULL, 1798809996561880, 'first');
INSERT INTO public.conversations VALUES ('01a2cc47-f363-7748-8554-34726f8dc9a0', 'ana', 'remote-1ae81de8698b', false, true, false, 72, '5c7edcff2c4b1a04d3d47ef0bcdf0e05', 'nIXRWHyam1XdCrRT+gx11n0FMOXNFRdPv4sxyY6P0Jl6rtoi9GU61yMSRC4O9CzDh1sOOwkN+NFLd0xeJIiW3w==', NULL, 1798809997155656, 'first');


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES ('01a2cc47-e537-7b51-ab9b-618c2373bd2b', 'remote-3dbcc5fa8a70', NULL, '8qS+2SpbgOSpTLORQAOC45CCwSEGN4iE8OWIIAiWsFQK9rtgrIwWJ1UBmCjNfg0KngjoTG27IFKCOOPt9yd80TXMmmNgeyNWzT+PZZeJrTYKK1RArSZtXyfBZ7j54dy3gnxlinKfhQXYckdlBeGDkbqrDZ7A8cBrxMOalWMhGM4ZTe8LOGVIWGxyOy/xUic378HnbWXRlfrWEv4+wIpATtfR3Tnhxltml61n1UHysCS3lBJCTEMTLPeETlFK3qTqHpS2tdGhBJmrL7E0nyUJMppk7BAQDnMYks8hzGWPcJ3UtFF/Wh/vXXeme7jxEBSwecXeCUyltgZqBckSOk3H7amaH0V98hQPETC4VVa3HA1i+USZ', 3, 1798723601502636, 'first');
INSERT INTO public.deliveries VALUES ('01a2cc47-f363-7748-8554-34726f8dc9a0', 'remote-1ae81de8698b', NULL, 'JXpZO2tMP1ONDV3vF90tkAyLhy/z9bK1rcP3YbyGvwrQtbAX5pOm/Ufq2kAEM+5NnWpvd5Fj9jjwbd3el+k4uWDOAQG+hqLyLSGSEitGePqJL/B7//P4Fp4YB9seasqlV14INzdXliIxYHSMmS+5qFhM3lBtcaFW3ZSOnWBmr9N82lbdwpyHERL2xZAHN5t279ORe53M/+1VETwdtODZUXyMhoWG9yGaOScOInGbQAEdr2mkAIjyzdBfFUU1Yt8kZCZtFc19KF4GEPKLmeAILjwFoSB/M2y9p8wbS2VTSSLz3eSIT1zFEyZEY+nJ2wirZ6C5+FunLnVbstADC7aJHVAMgvfODAxROA1Z3EfoNo3uCVJLUXZfZXfl0OdfprEa201punYFT/tBYPUSEEG17wRpklXhR8RIgHscNFIzf2h8ecaia2vkfbyFLG2sEnV/mR45', 0, 1798723600064957, 'first');


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798723471662899, 'token_create', 'owner', NULL, 'cli', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"41bafb636cf0","member":"owner"}', NULL, NULL, '042956abf9a88f166418ae9e113b58f116473ca76f8cd70fe26acd29c9237cef');
INSERT INTO public.events VALUES (2, 1798723471753778, 'project_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"kind":"team"}', NULL, NULL, '888cd92ec47205f39f092e0dc1360252473477459c5275fdb7e72bf717f5da77');
INSERT INTO public.events VALUES (3, 1798723471753778, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"owner","role":"admin"}', NULL, NULL, '44096303e4b4de430618fc53d6eed4c12d88fbaabefb5cfcc9449f50d3325f1e');
INSERT INTO public.events VALUES (4, 1798723471753778, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"56e9f7d7b512","member":"owner"}', NULL, NULL, 'd0728169cbe8e4d2fb9c4c6886022004c9fd72c84242e81cb04acb7fc78d53dc');
INSERT INTO public.events VALUES (5, 1798723471888800, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ana","role":"admin"}', NULL, NULL, '5deaf5f639fd32021da83939d597db6633e1973fdde1e16e09f2124a076582c8');
INSERT INTO public.events VALUES (6, 1798723471888800, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"db59f6022941","member":"ana"}', NULL, NULL, 'f8673608db636f7850e64fe1ff43fa0e49595b9b8aa121d26bb56032baacd2f3');
INSERT INTO public.events VALUES (7, 1798723471918612, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ben","role":"writer"}', NULL, NULL, '30b23d0ec2f8bc14df7082990903ba9b653bbf7bfd66ff6dece469919c79f14c');
INSERT INTO public.events VALUES (8, 1798723471918612, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"ef14fad43153","member":"ben"}', NULL, NULL, '9bc5429ee4698e12466b10c00a8381f83c9522a81ef912f1596649631d091753');
INSERT INTO public.events VALUES (9, 1798723471946471, 'member_set', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy","role":"reader"}', NULL, NULL, '73573945882330090b409ba9d640fd4ab411979e04fb8e1653f3b7197d3ccd09');
INSERT INTO public.events VALUES (10, 1798723471946471, 'token_create', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"3e0867e8da13","member":"cy"}', NULL, NULL, '31909bde2c4b6690daf9cffddee02004dd18f4dc4c77068c1d64691817d2f1b4');
INSERT INTO public.events VALUES (11, 1798723471964954, 'token_revoke', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"3e0867e8da13","member":"cy"}', NULL, NULL, 'cf9c88d44ff35ee7b639658dd6dfc2732a8bc873be8c59dd247781dcd79ef8cb');
INSERT INTO public.events VALUES (12, 1798723471964954, 'token_revoke', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"3e0867e8da13","member":"cy","copy_of":11}', NULL, NULL, '1a9b62b8a86bdc655fed4c0c2d112c0479ab77ef7569f9f4f1c1757ca7201ba0');
INSERT INTO public.events VALUES (13, 1798723472026985, 'member_remove', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'f1959951e98c325da26769df75d1d5ec66f8c5030d0134b2dd8b183c6ac51ed0');
INSERT INTO public.events VALUES (14, 1798723472026985, 'person_remove', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'c4336b8a30d6910354d0c106287598d6c90204148e08e686dccb0749b8abe1be');
INSERT INTO public.events VALUES (15, 1798723472132447, 'invitation_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"email":"dee@example.com","role":"reader"}', NULL, NULL, 'c63c6ad542f6b2c4072428c616592593775512ea3bb90da83ffe9040e999fd0b');
INSERT INTO public.events VALUES (16, 1798723472177163, 'group_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"group":"corp:pilots","role":"writer"}', NULL, NULL, '1b5943e9a8548ebd1f2e81cf44210103abde732ad92e1672b61b222667c4cb48');
INSERT INTO public.events VALUES (17, 1798723472246811, 'project_link', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '89258653519a6082dcdd39210ecf352733c38d84e2e994a46e084ee6a4f8cf60');
INSERT INTO public.events VALUES (18, 1798723472324658, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-3dbcc5fa8a70","role":"writer"}', NULL, NULL, '66dc61b7081affaa8d9e85556901e34f48618e78bc33befc80aa7275a75c369b');
INSERT INTO public.events VALUES (19, 1798723472324658, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"translator","member":"remote-3dbcc5fa8a70","secrets":"pass","public":false,"auth":"static","instances":["first"]}', NULL, NULL, '3a8f59c1a18e9e50ce30940f622abda17842705d2954e51c07c4334f00a394ab');
INSERT INTO public.events VALUES (20, 1798723472590271, 'webhook_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"subscription_id":"65034ef671e5b64b"}', NULL, NULL, '87cb389ab925807f55a3000816e7db265d1ccaff056a770c307bc87a4d7dd6a5');
INSERT INTO public.events VALUES (21, 1798723472737005, 'webhook_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"subscription_id":"59e69fc29376ad6f"}', NULL, NULL, 'daa6efcf3823a9830e8e86c811fa0690eb8d2eaeb8c413d48b698dfbfea367ac');
INSERT INTO public.events VALUES (22, 1798723472831410, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-9179e32fc181","role":"writer"}', NULL, NULL, 'e06499bf26e441d4500e976e351f4ffb662e8b6bcc872e7aa2185b40920e8787');
INSERT INTO public.events VALUES (23, 1798723472831410, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"surveyor","member":"remote-9179e32fc181","secrets":"mask","public":true,"auth":"client_credentials","instances":["first","440830"]}', NULL, NULL, 'a526ad24e98ab77d8fd5ba11e3a093215731f39318e34e0a6a7c6a1847fe0dbd');
INSERT INTO public.events VALUES (24, 1798723472961772, 'member_set', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"kiosk","role":"writer"}', NULL, NULL, 'a891f8b1c7f883da915af995acf91b3c191d6aefb82b8c3de42ade4f02a9a285');
INSERT INTO public.events VALUES (25, 1798723472961772, 'token_create', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"00837aa48619","member":"kiosk"}', NULL, NULL, '022e7948f48efdace32a92936fce2b72633c210cd01ee64c6d6c2c857c66d875');
INSERT INTO public.events VALUES (26, 1798723473022211, 'token_create', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"20f7ab35ae09","member":"remote-9179e32fc181"}', NULL, NULL, '5fd93b979620c7f665bad9a8817a9259f2d320000189a7c46a77d73572c6bfb8');
INSERT INTO public.events VALUES (27, 1798723473048929, 'create', 'ana', 'planner', 'http', 'team', '01a2cc46-0e98-7254-a96e-977052e54ff6', '01a2cc46-0e98-7254-a96e-977052e54ff6', NULL, 'open', 1, NULL, NULL, NULL, '1d4e7e38dd7c59b8b93eb95bad572cf31a736d62159083d250bf1bac18d76797');
INSERT INTO public.events VALUES (28, 1798723593208155, 'expire', NULL, NULL, NULL, 'team', '01a2cc46-0e98-7254-a96e-977052e54ff6', '01a2cc46-0e98-7254-a96e-977052e54ff6', 'open', 'expired', 1, NULL, NULL, NULL, 'c85e0facb41ce358ec98fca1847d0fc43352bf5b39e82bb48f2a9c749ac87acb');
INSERT INTO public.events VALUES (29, 1798723593239575, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', NULL, 'open', 1, NULL, NULL, NULL, '0820c8b972aae0d4dd8b55a3d21d2fb358f937db08bf8a8f7e64bb9a5e2152b6');
INSERT INTO public.events VALUES (30, 1798723593345758, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e481-708b-8cf7-ca1b3f8e1ceb', '01a2cc47-e481-708b-8cf7-ca1b3f8e1ceb', NULL, 'draft', 1, NULL, NULL, NULL, '839a3ad594df7f439f63f9680538a2c986abcba2c000e5c1ad1b554753002154');
INSERT INTO public.events VALUES (31, 1798723593437765, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e4dd-7358-8562-3e4e861cf39a', '01a2cc47-e4dd-7358-8562-3e4e861cf39a', NULL, 'open', 1, NULL, NULL, NULL, 'a236e6abcfd88d3f31a7dc96b248c0dfc11030fcbe13dcca0f303aec8742a2c7');
INSERT INTO public.events VALUES (32, 1798723593527084, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', NULL, 'open', 1, NULL, NULL, NULL, '99871a60586cbb07f3cd11132e3407758982018a98b7f5df42665412e9c8e0e9');
INSERT INTO public.events VALUES (33, 1798723593698422, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e5e2-71bf-947a-3834f735519c', '01a2cc47-e5e2-71bf-947a-3834f735519c', NULL, 'open', 1, NULL, NULL, NULL, '3e15d2c2898f021f8d3f4e656d917bc42d40e9bfeb2ba02194fdcc1423af6704');
INSERT INTO public.events VALUES (34, 1798723593885730, 'resume', 'remote-3dbcc5fa8a70', 'translator', 'delivery', 'team', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', 'open', 'accepted', 1, NULL, NULL, NULL, '25d1a237b384f0de4032a85aaecbdadf1a961947a7f8aa8f7c4fad9befe8b0ca');
INSERT INTO public.events VALUES (35, 1798723593885730, 'release', 'remote-3dbcc5fa8a70', 'translator', 'delivery', 'team', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', 'accepted', 'open', 1, NULL, NULL, NULL, '0b6f15ae51e7b46306c6e39e4135aa8b970d75fa75cc0eecf68f95e7a962da2e');
INSERT INTO public.events VALUES (36, 1798723593920397, 'resume', 'ben', 'builder', 'http', 'team', '01a2cc47-e5e2-71bf-947a-3834f735519c', '01a2cc47-e5e2-71bf-947a-3834f735519c', 'open', 'accepted', 1, NULL, NULL, NULL, '85b3b427a0f4ca4654665359cdd4b218a5ecce5751552f7838020bccd31974cd');
INSERT INTO public.events VALUES (37, 1798723594124237, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', NULL, 'open', 1, NULL, NULL, NULL, '7c0d07eea74e0bd9986c7633123fe9c34f848202c7754906c5dcb8ac1e8ca098');
INSERT INTO public.events VALUES (38, 1798723594171457, 'resume', 'ben', 'builder', 'http', 'team', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', 'open', 'accepted', 1, NULL, NULL, NULL, 'fd6b028d17a94ad424601b3ad13fa4c153b5ab565415f5150e716a0d80e3a271');
INSERT INTO public.events VALUES (39, 1798723594243627, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', NULL, 'open', 1, NULL, NULL, NULL, '12e2aea94eee5e9fdbd486ac9dcd39cbd5d8d825ffdf758825a2923a2372ca8d');
INSERT INTO public.events VALUES (40, 1798723594288613, 'resume', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'open', 'accepted', 1, NULL, NULL, NULL, 'b92c186b6a5da06123a610d8d814723f91b743287922ddf134d9779302ff089b');
INSERT INTO public.events VALUES (41, 1798723594390104, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-e896-7c58-938b-7914a5165bd4', '01a2cc47-e896-7c58-938b-7914a5165bd4', NULL, 'open', 1, NULL, NULL, NULL, 'd80874799d86930881872db86a9aaba8cd3d27730750b4f215c475721fa83d80');
INSERT INTO public.events VALUES (42, 1798723594451664, 'resume', 'ben', 'builder', 'http', 'team', '01a2cc47-e896-7c58-938b-7914a5165bd4', '01a2cc47-e896-7c58-938b-7914a5165bd4', 'open', 'accepted', 1, NULL, NULL, NULL, '0f302e0e58d86ff3b41d4a451830be9b4173c8030d1c2e9756a8efef459524bc');
INSERT INTO public.events VALUES (43, 1798723594526477, 'ask', 'ben', 'builder', 'http', 'team', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', 'accepted', 'waiting', 1, NULL, NULL, NULL, '936c3015c24cbad7f5f9f9dd994c3f1f9844cd82ab61f7994e8d304b6a9c1c68');
INSERT INTO public.events VALUES (44, 1798723594614188, 'ask', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'a76b9c2839ac395b62b078f3ceacf3a1455685314b54e672b0c65c6024a7e2dc');
INSERT INTO public.events VALUES (45, 1798723594700459, 'answer', 'ana', 'planner', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'waiting', 'accepted', 1, NULL, NULL, NULL, '3799822874c886a3450847766e317768961a5eb7994980b72d0374435567c303');
INSERT INTO public.events VALUES (46, 1798723594747456, 'comment', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'accepted', 'accepted', 1, NULL, NULL, NULL, '2368aeae2093982d2a8301e47d762efe926924bc697be4355fe5006f1c0d9e81');
INSERT INTO public.events VALUES (47, 1798723594806382, 'update', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'accepted', 'accepted', 2, NULL, NULL, NULL, '344743d3ba0f4f50f6ec82b8ee56e8f28c5b0720503a65b9201a5644d406b596');
INSERT INTO public.events VALUES (48, 1798723594895850, 'attach', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'accepted', 'accepted', 2, NULL, NULL, NULL, '4f9304b930bfb7af2ec8167aae05f66620cb266232d13748b40784c4057eb56e');
INSERT INTO public.events VALUES (49, 1798723595018214, 'complete', 'ben', 'builder', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', 'accepted', 'completed', 2, NULL, NULL, NULL, 'c5856da9cecd7bf458d405f17cec805544432db7922314fd7d683efabed38833');
INSERT INTO public.events VALUES (50, 1798723595197093, 'fail', 'ben', 'builder', 'http', 'team', '01a2cc47-e896-7c58-938b-7914a5165bd4', '01a2cc47-e896-7c58-938b-7914a5165bd4', 'accepted', 'failed', 1, NULL, NULL, NULL, '88a4579d7508f421775fa6cbfd17b93738b303c3091bca6aa2e0e185c0b455cd');
INSERT INTO public.events VALUES (51, 1798723595301957, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', NULL, 'open', 1, NULL, NULL, NULL, 'f60be2c5b77e8239fc85778dfe0eac2eba2f56a05db9e0780b72b4d949922e02');
INSERT INTO public.events VALUES (52, 1798723595345255, 'decline', 'ben', 'builder', 'http', 'team', '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', 'open', 'declined', 1, NULL, NULL, NULL, '49c8de666efe0d66d3fd8e32c941f9255146c22df0e52e2bb0b42bff529aa174');
INSERT INTO public.events VALUES (53, 1798723595391710, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', NULL, 'open', 1, NULL, NULL, NULL, '5caaed16ae01a3c0e9a0c438c773f9d84fb6f7c5a6de10d4ecf6352e193e14ff');
INSERT INTO public.events VALUES (54, 1798723595441355, 'cancel', 'ana', 'planner', 'http', 'team', '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', 'open', 'cancelled', 1, NULL, NULL, NULL, 'c54782c8853bbe14e6a0eb84a709fe6f3ab8a92c9d13ab8f41da6e9c812151ef');
INSERT INTO public.events VALUES (55, 1798723595539428, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-ed13-705d-9073-0e811393ec84', '01a2cc47-ed13-705d-9073-0e811393ec84', NULL, 'open', 1, NULL, NULL, NULL, 'ca3191fca5f15225c7171501beab1084d87e03891e8011002f773c023302bf61');
INSERT INTO public.events VALUES (56, 1798723595606205, 'supersede', 'ana', 'planner', 'http', 'team', '01a2cc47-ed13-705d-9073-0e811393ec84', '01a2cc47-ed13-705d-9073-0e811393ec84', 'open', 'superseded', 1, '{"successor":"01a2cc47-ed56-772b-936e-5cc19794e9f4"}', NULL, NULL, '90b109f047ea3fbebba3972a4af6a610cd3f4f7032ea45d2c7f0a3bc19661a10');
INSERT INTO public.events VALUES (57, 1798723595606205, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-ed56-772b-936e-5cc19794e9f4', '01a2cc47-ed13-705d-9073-0e811393ec84', NULL, 'open', 1, '{"supersedes":"01a2cc47-ed13-705d-9073-0e811393ec84"}', NULL, NULL, '8d04094fe7202bc50806745e526e98ef366c5458bed81a08df285fc64b955ab6');
INSERT INTO public.events VALUES (58, 1798723595845792, 'create', 'ana', 'planner', 'a2a', 'team', '01a2cc47-ee45-7d39-9774-68d2382d57ce', '01a2cc47-ee45-7d39-9774-68d2382d57ce', NULL, 'open', 1, '{"aside":true}', NULL, NULL, '258e1796023497c14ede3dd2af4db5e3a8fce2b90da057844da89bfab9ac4e2e');
INSERT INTO public.events VALUES (59, 1798723595856561, 'push_set', 'ana', 'planner', 'a2a', 'team', '01a2cc47-ee45-7d39-9774-68d2382d57ce', '01a2cc47-ee45-7d39-9774-68d2382d57ce', NULL, NULL, 1, '{"subscription_id":"068a149dc4ff93dd"}', NULL, NULL, '89171b1848001811ee9f52830a99f061993661b4e4b3655693afcff0be3da39d');
INSERT INTO public.events VALUES (60, 1798723595913369, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', NULL, 'open', 1, NULL, NULL, NULL, '9ee62017d45a3576f07ddb8b030e83d565e59e8b28bce6b1d50e001e15eaabcf');
INSERT INTO public.events VALUES (61, 1798723595961860, 'resume', 'ben', 'builder', 'http', 'team', '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', 'open', 'accepted', 1, NULL, NULL, NULL, 'f9f16d978c94b316016ac315f54a0a2e4d5ac188c31dbab0f661ef41a745ae1b');
INSERT INTO public.events VALUES (62, 1798723596034757, 'create', 'ben', 'builder', 'http', 'team', '01a2cc47-ef02-72ed-9787-7c7e8d830bb2', '01a2cc47-ef02-72ed-9787-7c7e8d830bb2', NULL, 'open', 1, '{"aside":true,"parent":"01a2cc47-ee89-736c-864c-31ef64d64eaf"}', NULL, NULL, 'd6b909edec67896e305513b95cdc0f32c677c13566fdeda99f6461051b712b5b');
INSERT INTO public.events VALUES (63, 1798723596142453, 'create', 'ben', 'builder', 'http', 'team', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', NULL, 'open', 1, '{"aside":true,"parent":"01a2cc47-ee89-736c-864c-31ef64d64eaf"}', NULL, NULL, '0c6f557565ce2bdf5a453fcd6808e32628227cb34fc43e246844f1d5eb9398b0');
INSERT INTO public.events VALUES (64, 1798723596223834, 'resume', 'ana', 'planner', 'http', 'team', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', 'open', 'accepted', 1, NULL, NULL, NULL, '3b2cc4a8786ec61f492657978201c7d6cb1afef6b8715712199a19f49f8b3e27');
INSERT INTO public.events VALUES (65, 1798723596292607, 'complete', 'ana', 'planner', 'http', 'team', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', '01a2cc47-ef6e-752f-9a90-d49cb7be4232', 'accepted', 'completed', 1, NULL, NULL, NULL, '443d252213ba09bf142aab43e2e122af0b88fd8c2a6ccbf84b4ec3397b9a5d97');
INSERT INTO public.events VALUES (66, 1798723596401768, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-1ae81de8698b","role":"writer"}', NULL, NULL, '88f2cfd1fca1440c069cd76638e83fb48016eea09e9d34f2ba12d0508b01cdfb');
INSERT INTO public.events VALUES (67, 1798723596401768, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"porter","member":"remote-1ae81de8698b","secrets":"pass","public":false,"auth":"none","instances":["first"]}', NULL, NULL, '8ff52889fad2ea058a9e0c9031d2d5db3edb93bde13f3e8c8b4fb4ec32ce560c');
INSERT INTO public.events VALUES (68, 1798723596561880, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', NULL, 'open', 1, '{"aside":true}', NULL, NULL, '0a91aadc1abac777ef49d572f45f81f88ae0f7f9a2d8b4cef1a1512f3f581a31');
INSERT INTO public.events VALUES (69, 1798723596911439, 'resume', 'remote-1ae81de8698b', 'porter', 'delivery', 'team', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 'open', 'accepted', 1, NULL, NULL, NULL, '7a8ed5ad1000e0fd503947d5604da4855dd6e060c33fa322a122bc2461324d53');
INSERT INTO public.events VALUES (70, 1798723596951847, 'complete', 'remote-1ae81de8698b', 'porter', 'delivery', 'team', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 'accepted', 'completed', 1, NULL, NULL, NULL, 'a783ff3a10292da9ada48a8a7aad31825fe718e4ad60607d47e126d2a3497f32');
INSERT INTO public.events VALUES (71, 1798723597026536, 'read', 'ana', 'planner', 'http', 'team', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', NULL, NULL, 1, NULL, NULL, NULL, '42eae393c7f8e90df354ee631b97f0dc3601449341e96abea2a6a932a2bac82b');
INSERT INTO public.events VALUES (72, 1798723597155656, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-f363-7748-8554-34726f8dc9a0', '01a2cc47-f363-7748-8554-34726f8dc9a0', NULL, 'open', 1, '{"aside":true}', NULL, NULL, '2ed1b3033ca7171969307b33cae5b48ca29f69dc316b1680bd5ab4ee38733ce5');
INSERT INTO public.events VALUES (73, 1798723597437548, 'resume', 'remote-1ae81de8698b', 'porter', 'delivery', 'team', '01a2cc47-f363-7748-8554-34726f8dc9a0', '01a2cc47-f363-7748-8554-34726f8dc9a0', 'open', 'accepted', 1, NULL, NULL, NULL, 'b7c4ec52a80862c404875ca86e79dd35bbed9b3fd86183fbb554e78a2a8c0ffc');
INSERT INTO public.events VALUES (74, 1798723597502636, 'attach', 'remote-1ae81de8698b', 'porter', 'delivery', 'team', '01a2cc47-f363-7748-8554-34726f8dc9a0', '01a2cc47-f363-7748-8554-34726f8dc9a0', 'accepted', 'accepted', 1, NULL, NULL, NULL, '7fda0e3ecd551a3415fc06355d1fdd4ce6e0e02cb10980756e93d21b3f8f354a');
INSERT INTO public.events VALUES (75, 1798723597502636, 'ask', 'remote-1ae81de8698b', 'porter', 'delivery', 'team', '01a2cc47-f363-7748-8554-34726f8dc9a0', '01a2cc47-f363-7748-8554-34726f8dc9a0', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'cb5ec83e98173071ad2fab028aae2c80840edd3c8a9376d58c2c2bae63356633');
INSERT INTO public.events VALUES (76, 1798723597606125, 'read', 'ana', 'planner', 'http', 'team', '01a2cc47-f363-7748-8554-34726f8dc9a0', '01a2cc47-f363-7748-8554-34726f8dc9a0', NULL, NULL, 1, NULL, NULL, NULL, 'c4b14ddaa609afae9524ca619b58334181356d05d88fb296ff361c6cbc3b8697');
INSERT INTO public.events VALUES (77, 1798723597843170, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"bots","role":"writer"}', NULL, NULL, 'f58a43de2eccb87357d99c6e644dca3861e43616402bc826591cb76cd0e2ac4e');
INSERT INTO public.events VALUES (78, 1798723597843170, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"a812e5535a93","member":"bots"}', NULL, NULL, '20bbf6cd2524d47702c5f1fc13e9d0660a93bed3e4c2fd1a9ddedd3b7f7e09be');
INSERT INTO public.events VALUES (79, 1798723597864803, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"5cc7077d19d1","member":"ana"}', NULL, NULL, '8c2c746d705a6a8dbddb7d487523cf073d21cd0a1bf73afc8d47f3a8342ddc33');
INSERT INTO public.events VALUES (80, 1798723597906092, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"payer","secrets":"mask","public":false,"policy":{"callers":["ben"],"workers":["agent:payer"],"tasks":"caller","approval":true,"approvers":["ana"],"max_active":9,"max_daily_per_caller":50}}', NULL, NULL, 'b4758e2e5341e06559c990a402780add0a036e69c078ef388c35213c23648ad5');
INSERT INTO public.events VALUES (81, 1798723597995697, 'create', 'ben', 'builder', 'http', 'team', '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', NULL, 'open', 1, '{"awaits_approval":true}', NULL, NULL, 'fffd496b64c62ad2ca87304ba89a13f413a6b6c40a6bacfe69dbee07611f2041');
INSERT INTO public.events VALUES (82, 1798723597995697, 'approval_request', 'ben', 'builder', 'http', 'team', '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', 'open', 'open', 1, NULL, NULL, NULL, '85a6eb6a3bf2ff66391f79925dcc9e9e47e884101cb3d701e50265db4e1c157f');
INSERT INTO public.events VALUES (83, 1798723598081730, 'create', 'ben', 'builder', 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', NULL, 'open', 1, '{"awaits_approval":true}', NULL, NULL, '7adb3ae83c992cc7cdb430f4cef55e08fdd9f22c92a00299886fcf8909961832');
INSERT INTO public.events VALUES (84, 1798723598081730, 'approval_request', 'ben', 'builder', 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'open', 'open', 1, NULL, NULL, NULL, '7e6f621d6e0f517667a5b83724bd5728fd7caa97a77449393f873ab10cbbdf7a');
INSERT INTO public.events VALUES (85, 1798723598159138, 'read', 'ana', NULL, 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', NULL, NULL, 1, NULL, NULL, NULL, '7eae8014b29bc850831f18c006d3105eb163f65d643be09c47e9fa4b7a3e9fd4');
INSERT INTO public.events VALUES (86, 1798723598235050, 'approval_grant', 'ana', NULL, 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'open', 'open', 1, '{"granted":"task"}', NULL, NULL, '9bdbad45f12352b822203ee867a4b8bfafbdb0482ab138fd0dc038c4938a7827');
INSERT INTO public.events VALUES (87, 1798723598314756, 'resume', 'bots', 'payer', 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'open', 'accepted', 1, NULL, NULL, NULL, '07ba4ec22f3d4e31f13eb497395debacf29188e084b33b1f4fc817fee00f4f39');
INSERT INTO public.events VALUES (88, 1798723598382774, 'approval_request', 'ben', 'builder', 'http', 'team', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', '01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'accepted', 'accepted', 1, NULL, NULL, NULL, '1a25c780021bbe3953745c49b3d89f6b89ab95ac7f234f0f9c67fea3c9b66e83');
INSERT INTO public.events VALUES (89, 1798723598447765, 'share', 'ana', 'planner', 'http', 'team', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', NULL, NULL, 1, '{"link":"efdf8c69c4fd5258","until":1798809998447765}', NULL, NULL, '6f144e3fa85c1829fd67d68b26494ad296573f7839582c454fc5578dbe6b290b');
INSERT INTO public.events VALUES (90, 1798723598484170, 'share', 'ana', 'planner', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', NULL, NULL, 2, '{"link":"a178938795e537b0","until":1798809998484170}', NULL, NULL, '56245ea17c8b4dbbd2e0f41c248848a270c41558cc3bd14d91ca2f341951408d');
INSERT INTO public.events VALUES (91, 1798723598607836, 'revoke', 'ana', 'planner', 'http', 'team', '01a2cc47-e803-79ca-926e-e5546776764e', '01a2cc47-e803-79ca-926e-e5546776764e', NULL, NULL, 2, '{"link":"a178938795e537b0"}', NULL, NULL, 'eede6f7cceb04aa03bc26e8153cb00817cd7c709bd0021630e073cb3f164b3b8');
INSERT INTO public.events VALUES (92, 1798723598692578, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', NULL, 'open', 1, NULL, NULL, NULL, 'cf8f5ae4336f3690a60edb6a00ca8440af5c50fe70b8fa2d4712091a8d1eb96a');
INSERT INTO public.events VALUES (93, 1798723598758614, 'cancel', 'ana', 'planner', 'http', 'team', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', 'open', 'cancelled', 1, NULL, NULL, NULL, 'd58ba0eb5caee81eed8e28e6923fcb4ee0b6cbfa4822b9e3753734f7b223b4bc');
INSERT INTO public.events VALUES (94, 1798723598758614, 'delete', 'ana', 'planner', 'http', 'team', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', 'cancelled', 'cancelled', 1, NULL, NULL, NULL, '920822f027b38f090334f7fecbfa013d3a1bdcfe7d6a9c7cd79189536972245d');
INSERT INTO public.events VALUES (95, 1798723598845823, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"db60cf6d-34a8-427d-8562-a91bcd83b63a","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '86bb9fb40b2db310c425e07d8b7b804b8059ec034284cde2c49f043839bfc7c3');
INSERT INTO public.events VALUES (96, 1798723598968252, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"a3f7e4dd-8248-49e1-84d3-be67d29c8d6e","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'a010b15bc1f7d74dd14771d3e27e10a83e7f77d93f4eb54ba3e73da5d648ed74');
INSERT INTO public.events VALUES (97, 1798723599053695, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"90d62e75-d5d0-4978-b73f-1e14ce7ce89d","status":"pending","memory_version":1,"source":"explicit"}', NULL, NULL, '74a4fef6f6fee7dc3797621acd2b93cf230e5c8aef1643e63215b294998c987d');
INSERT INTO public.events VALUES (98, 1798723599053695, 'memory_conflict', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"conflict_id":"01a2cc47-facd-7e30-ba0d-4d3918ccce74","memory_id":"90d62e75-d5d0-4978-b73f-1e14ce7ce89d","old_memory_id":"a3f7e4dd-8248-49e1-84d3-be67d29c8d6e"}', NULL, NULL, 'c56a295d62bdffe28f0e4e68b8b8733beb6f1552207bacc94d67239d2e6dbcc8');
INSERT INTO public.events VALUES (99, 1798723599149717, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"e65f820b-5c89-46d2-9716-2be7bf536deb","status":"pending","memory_version":1,"source":"inferred"}', NULL, NULL, 'd8255ed204356575468f05235cb30622188d10546228a6c2019f599298234991');
INSERT INTO public.events VALUES (100, 1798723599224865, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"d4c9c46a-2b02-436a-b74d-8d0348fe44ae","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'c87b3c3d16cfda8fe9d6d80eda0989b13753292aa3099c214a55b733a738d650');
INSERT INTO public.events VALUES (101, 1798723599360359, 'memory_merge', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"db60cf6d-34a8-427d-8562-a91bcd83b63a","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'd42228cd486b6d3d1b9bf10e4c6903207bbc60f86eb0a273f7c3cd35bab971b4');
INSERT INTO public.events VALUES (102, 1798723599435526, 'memory_forget', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"d4c9c46a-2b02-436a-b74d-8d0348fe44ae","status":"deleted","memory_version":2,"changed":["claim_key","content","deleted_by"]}', NULL, NULL, '7e58598d9b3b761d7d2548b30a74a3de35bd9972e6e5ac98efd2642eac9f5e21');
INSERT INTO public.events VALUES (103, 1798723599564438, 'memory_recall', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2cc47-fccc-7b1e-8fba-e215977dff05","selected":1}', NULL, NULL, '765c3a00749e7efbec2ee5a2574eaf7e268051df2b7ca8483bbef2a4819ab5b9');
INSERT INTO public.events VALUES (104, 1798723599713515, 'memory_feedback', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2cc47-fccc-7b1e-8fba-e215977dff05","helpful":false}', NULL, NULL, '88749ee798ad9ceeb039381b4be8e91814dfec1e726d6610ae0bd2a0c0ad1c73');
INSERT INTO public.events VALUES (105, 1798723599713515, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"7e88a2b4-f630-4ef8-90ef-d10b02c672a7","status":"pending","memory_version":1,"source":"feedback"}', NULL, NULL, 'eb272d2b4cd7ee9ce721562757bbe559883224f4737f8009233d6ea3f36eb3ad');
INSERT INTO public.events VALUES (106, 1798723599796446, 'create', 'ana', 'planner', 'http', 'team', '01a2cc47-fdb4-700f-9c92-a744147a56e9', '01a2cc47-fdb4-700f-9c92-a744147a56e9', NULL, 'open', 1, NULL, NULL, NULL, '4efe69829d1586f9aaad1ac8b431c04aa37cbd752c977f48d4458c928df3e998');
INSERT INTO public.events VALUES (107, 1798723599879945, 'observation_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"count":1}', NULL, NULL, '508b3cc769674d5548b237d75602740cc87a46e2ca64fe04d1bbaa7cea385ba8');
INSERT INTO public.events VALUES (108, 1798723600019849, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"55e44094a8c6","member":"owner"}', NULL, NULL, '1ec92340c03bd997663e37b7dbcc1ebb4b98451809b0979cd0a52b8ed52b3afd');


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: handoff_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoff_terms VALUES (1728, '{planner,＾expir,＾zeppelinexpir,expir,hangar,price,zeppelinexpir,＾hangar,＾price}');
INSERT INTO public.handoff_terms VALUES (1856, '{納庫,plans／hangar．md,＠ae7f36d4cdbb01dd,＾zeppelinopen,＾open,＠08604f2e8e2ab5a4,stay,insur,格,gross,＠2460d1bc1cf494a8,5,million,site,builder,nest,second,tear,plan,hangar,price,＾hangar,agre,open,hangar．md,under,larg,steel,md,100,planner,ring,two,格納,庫,line,納,canva,quot,🎈,＾price,level,use,zeppelinopen}');
INSERT INTO public.handoff_terms VALUES (1920, '{＾zeppelindraft,draft,planner,zeppelindraft,hangar,price,＾hangar,＾price,＾draft}');
INSERT INTO public.handoff_terms VALUES (1984, '{planner,zeppelinpriv,＾zeppelinpriv,privat,hangar,price,＾hangar,＾privat,＾price}');
INSERT INTO public.handoff_terms VALUES (2048, '{cannot,reach,tri,planner,zeppelinremot,＾zeppelinremot,again,remot,price,hangar,＾hangar,＾remot,fail,translat,＾price,deliveri}');
INSERT INTO public.handoff_terms VALUES (2112, '{accept,planner,hangar,zeppelinaccept,price,＾zeppelinaccept,＾accept,＾hangar,＾price}');
INSERT INTO public.handoff_terms VALUES (2368, '{zeppelinwait,planner,＾zeppelinwait,＾wait,hangar,price,＾hangar,＾price,currenc,wait}');
INSERT INTO public.handoff_terms VALUES (2496, '{＾zeppelincomplet,plan．bin,million,tall,plan,complet,hangar,price,＾hangar,planner,zeppelincomplet,＾complet,two,halfway,forti,metr,quot,bin,＾price,4}');
INSERT INTO public.handoff_terms VALUES (2624, '{planner,＾zeppelinfail,zeppelinfail,nobodi,hangar,price,＾fail,＾hangar,build,fail,＾price}');
INSERT INTO public.handoff_terms VALUES (3264, '{＾declin,builder,declin,planner,zeppelindeclin,hangar,price,＾hangar,field,＾price,＾zeppelindeclin}');
INSERT INTO public.handoff_terms VALUES (3392, '{planner,＾cancel,longer,hangar,price,＾hangar,＾zeppelincancel,zeppelincancel,＾price,need,cancel}');
INSERT INTO public.handoff_terms VALUES (3520, '{＾zeppelinsupersed,door,planner,supersed,＾supersed,keep,price,hangar,＾hangar,＾price,zeppelinsupersed}');
INSERT INTO public.handoff_terms VALUES (3648, '{＾successor,planner,successor,＾zeppelinsuccessor,926e,e803,e5546776764,79ca,hangar,price,＾hangar,01a2cc4,handoff,＾price,01a2cc47,01a2cc47－e803－79ca－926e－e5546776764e,e554677,zeppelinsuccessor}');
INSERT INTO public.handoff_terms VALUES (3712, '{planner,＾paint,＾zeppelindeleg,hangar,paint,＾hangar,zeppelindeleg}');
INSERT INTO public.handoff_terms VALUES (3840, '{planner,zip,roof,rais,＾zeppelinpar,zeppelinpar,＾roof,＾rais,chang,changes．zip}');
INSERT INTO public.handoff_terms VALUES (3968, '{builder,＾zeppelinpart,cut,zeppelinpart,＾beam,＾cut,beam}');
INSERT INTO public.handoff_terms VALUES (4032, '{builder,＾zeppelindon,cut,＾beam,zeppelindon,＾cut,beam}');
INSERT INTO public.handoff_terms VALUES (4352, '{＾door,door,planner,＾redact,porter,password,＾password,＾open,said,＾zeppelinansw,zeppelinansw,open,redact}');
INSERT INTO public.handoff_terms VALUES (4608, '{ghp,＾door,door,planner,＾zeppelinask,＾redact,zeppelinask,far,password,porter,＾password,＾open,open,redact}');
INSERT INTO public.handoff_terms VALUES (5184, '{builder,bill,zeppelinunapprov,＾bill,pay,＾zeppelinunapprov,payer,＾pay}');
INSERT INTO public.handoff_terms VALUES (5312, '{zeppelinamend,builder,bill,＾bill,pay,payer,＾zeppelinamend,＾pay}');
INSERT INTO public.handoff_terms VALUES (6784, '{zeppelincit,planner,gondola,out,427d,a91bcd83b63a,memori,db60cf6,db60cf6d－34a8－427d－8562－a91bcd83b63a,8562,＾out,＾zeppelincit,＾fit,＾gondola,fit,db60cf6d,a91bcd8,34a8}');


--
-- Data for Name: handoffs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoffs VALUES (27, '01a2cc46-0e98-7254-a96e-977052e54ff6', 'VVHP-VQ1J', 'team', '01a2cc46-0e98-76bc-8cd8-d04659fd60d7', NULL, '01a2cc46-0e98-7254-a96e-977052e54ff6', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinexpired hangar', 'expired', 'expired', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'expired', true, false, 0, 1798723533035195, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 28, 1798723473048929, 1798723593208155, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723473048929);
INSERT INTO public.handoffs VALUES (29, '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', 'E57B-T35W', 'team', '01a2cc47-e417-7abb-a320-e87f9c923e7e', NULL, '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, '06bf5b9f3edc4d9579588b86a240ea48', '5323765c92ee52610a2553ce528a9f06', 1, 'Price the zeppelinopen hangar', 'open', 'open', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 44, 'open', true, false, 0, NULL, 1799328393239575, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593239575, NULL, NULL, 29, 1798723593239575, 1798723593239575, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593239575);
INSERT INTO public.handoffs VALUES (30, '01a2cc47-e481-708b-8cf7-ca1b3f8e1ceb', 'JGRB-5NEV', 'team', '01a2cc47-e481-743e-a67d-2de852b62a52', NULL, '01a2cc47-e481-708b-8cf7-ca1b3f8e1ceb', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'auto', NULL, NULL, NULL, NULL, 1, 'Price the zeppelindraft hangar', 'draft', 'draft', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'draft', false, false, 0, NULL, 1798982793345758, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 30, 1798723593345758, 1798723593345758, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593345758);
INSERT INTO public.handoffs VALUES (31, '01a2cc47-e4dd-7358-8562-3e4e861cf39a', '36WG-FPPH', 'team', '01a2cc47-e4dd-7ee9-b070-689132b1c1f0', NULL, '01a2cc47-e4dd-7358-8562-3e4e861cf39a', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinprivate hangar', 'private', 'private', 'active', NULL, NULL, NULL, NULL, 'private', NULL, 9, 'open', true, false, 0, NULL, 1799328393437765, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593437765, NULL, NULL, 31, 1798723593437765, 1798723593437765, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593437765);
INSERT INTO public.handoffs VALUES (32, '01a2cc47-e537-7b51-ab9b-618c2373bd2b', 'P2SY-P1S3', 'team', '01a2cc47-e537-78d1-9203-35c9773f0546', NULL, '01a2cc47-e537-7b51-ab9b-618c2373bd2b', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinremote hangar', 'remote', 'remote', 'active', 'translator', 'translator', NULL, NULL, 'project', NULL, 16, 'open', true, false, 0, NULL, 1799328393885730, NULL, NULL, NULL, NULL, NULL, NULL, 60000000, 1798723593885730, NULL, NULL, 35, 1798723593527084, 1798723593885730, NULL, false, NULL, 'ana', 'planner', 1798723593527084, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593527084);
INSERT INTO public.handoffs VALUES (33, '01a2cc47-e5e2-71bf-947a-3834f735519c', 'HWDB-JZ9S', 'team', '01a2cc47-e5e2-7a43-ab09-a8f1027802f6', NULL, '01a2cc47-e5e2-71bf-947a-3834f735519c', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinaccepted hangar', 'accepted', 'accepted', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'accepted', true, false, 0, NULL, 1798730793920397, 'ben', 'builder', 'builder', NULL, NULL, 'f232c4c8c1e57221', 7200000000, NULL, 1798723593920397, 'c9a528e5c76e8539', 36, 1798723593698422, 1798723593920397, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723593698422);
INSERT INTO public.handoffs VALUES (37, '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', 'SS25-T3X6', 'team', '01a2cc47-e78c-73c8-a92f-99ff1c972877', NULL, '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinwaiting hangar', 'waiting', 'waiting', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 10, 'waiting', true, false, 0, NULL, 1799328394526477, 'ben', 'builder', 'builder', NULL, NULL, '0b99024e91ace077', 7200000000, 1798723594526477, 1798723594171457, '372fb93956f94866', 43, 1798723594124237, 1798723594526477, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723594124237);
INSERT INTO public.handoffs VALUES (39, '01a2cc47-e803-79ca-926e-e5546776764e', 'QB00-NG1X', 'team', '01a2cc47-e803-7d9e-b92e-1275686f5e78', NULL, '01a2cc47-e803-79ca-926e-e5546776764e', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 2, 'Price the zeppelincompleted hangar', 'completed', 'completed', 'complete', NULL, NULL, NULL, NULL, 'project', NULL, 20, 'completed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '41c1efff0a6ecd42', 7200000000, NULL, NULL, NULL, 49, 1798723594243627, 1798723595018214, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723594243627);
INSERT INTO public.handoffs VALUES (41, '01a2cc47-e896-7c58-938b-7914a5165bd4', 'PCAS-2E5F', 'team', '01a2cc47-e896-75af-9df0-f7b852931c8b', NULL, '01a2cc47-e896-7c58-938b-7914a5165bd4', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinfailed hangar', 'failed', 'failed', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'failed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '3237bae82302affc', 7200000000, NULL, NULL, NULL, 50, 1798723594390104, 1798723595197093, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723594390104);
INSERT INTO public.handoffs VALUES (51, '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', '45BD-EWFB', 'team', '01a2cc47-ec25-7fb9-a3a8-5f3a0f76fae1', NULL, '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelindeclined hangar', 'declined', 'declined', 'active', 'builder', 'builder', NULL, NULL, 'project', NULL, 11, 'declined', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 52, 1798723595301957, 1798723595345255, NULL, false, NULL, 'ana', 'planner', 1798723595301957, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595301957);
INSERT INTO public.handoffs VALUES (53, '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', '2S79-Y9H7', 'team', '01a2cc47-ec7f-76d8-8b84-43f14eb36c2a', NULL, '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelincancelled hangar', 'cancelled', 'cancelled', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 54, 1798723595391710, 1798723595441355, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595391710);
INSERT INTO public.handoffs VALUES (55, '01a2cc47-ed13-705d-9073-0e811393ec84', 'JH11-Q0TN', 'team', '01a2cc47-ed13-7e54-82f3-1e2745e3d2c4', NULL, '01a2cc47-ed13-705d-9073-0e811393ec84', NULL, '01a2cc47-ed56-772b-936e-5cc19794e9f4', NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinsuperseded hangar', 'superseded', 'superseded', 'superseded', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'superseded', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 56, 1798723595539428, 1798723595606205, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595539428);
INSERT INTO public.handoffs VALUES (57, '01a2cc47-ed56-772b-936e-5cc19794e9f4', '64V2-7DZ5', 'team', '01a2cc47-ed13-7e54-82f3-1e2745e3d2c4', NULL, '01a2cc47-ed13-705d-9073-0e811393ec84', '01a2cc47-ed13-705d-9073-0e811393ec84', NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinsuccessor hangar', 'successor', 'successor', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1799328395606205, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595606205, NULL, NULL, 57, 1798723595606205, 1798723595606205, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595606205);
INSERT INTO public.handoffs VALUES (58, '01a2cc47-ee45-7d39-9774-68d2382d57ce', 'X7RW-K7JT', 'team', '01a2cc47-ee45-7edb-bac4-90e3c4cd23d9', NULL, '01a2cc47-ee45-7d39-9774-68d2382d57ce', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'a2a', 'explicit', NULL, NULL, '4bc9eb249c0ef9ff9ca5124634902a5a', '22bf5ab62ed494468fbd0ef8baed857d', 1, 'Paint the zeppelindelegated hangar', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'open', true, false, 0, NULL, 1799328395845792, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595845792, NULL, NULL, 58, 1798723595845792, 1798723595845792, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723595845792);
INSERT INTO public.handoffs VALUES (60, '01a2cc47-ee89-736c-864c-31ef64d64eaf', 'W2K9-T9A5', 'team', '01a2cc47-ee89-74b4-a8c2-541b36e503d6', NULL, '01a2cc47-ee89-736c-864c-31ef64d64eaf', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Raise the zeppelinparent roof', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 10, 'accepted', true, false, 0, NULL, 1798730796142453, 'ben', 'builder', 'builder', NULL, NULL, 'a07a83631ad8737e', 7200000000, NULL, 1798723595961860, '306f65cca9e0ec86', 61, 1798723595913369, 1798723595961860, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, 5, 1798720595913369);
INSERT INTO public.handoffs VALUES (62, '01a2cc47-ef02-72ed-9787-7c7e8d830bb2', '83KD-4H6V', 'team', '01a2cc47-ef02-76ae-99e1-e477593e16aa', NULL, '01a2cc47-ef02-72ed-9787-7c7e8d830bb2', NULL, NULL, NULL, 'ben', 'builder', NULL, 'builder', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Cut the zeppelinpart beam', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'open', true, false, 0, NULL, 1799328396034757, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723596034757, NULL, NULL, 62, 1798723596034757, 1798723596034757, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', 1, NULL, 5, 1798720596034757);
INSERT INTO public.handoffs VALUES (63, '01a2cc47-ef6e-752f-9a90-d49cb7be4232', 'B9XA-A0H2', 'team', '01a2cc47-ef6e-7cc4-b448-edbeface3842', NULL, '01a2cc47-ef6e-752f-9a90-d49cb7be4232', NULL, NULL, NULL, 'ben', 'builder', NULL, 'builder', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Cut the zeppelindone beam', NULL, NULL, 'complete', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'completed', true, false, 0, NULL, NULL, 'ana', 'planner', 'planner', NULL, NULL, 'd678cb70c5524741', 7200000000, NULL, NULL, NULL, 65, 1798723596142453, 1798723596292607, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', '01a2cc47-ee89-736c-864c-31ef64d64eaf', 1, NULL, 5, 1798720596142453);
INSERT INTO public.handoffs VALUES (68, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 'QWZM-HNMQ', 'team', '01a2cc47-f111-76b7-abcc-5554e7dc7aa0', NULL, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, '166f66127dcab2e1d63070c24bc5403f', NULL, 1, 'Open the zeppelinanswered door with password=[REDACTED:password]', NULL, NULL, 'complete', 'porter', 'porter', NULL, NULL, 'project', NULL, 13, 'completed', true, false, 0, NULL, NULL, 'remote-1ae81de8698b', 'porter', 'porter', NULL, NULL, '45091716082d32bf', 60000000, NULL, NULL, NULL, 70, 1798723596561880, 1798723596951847, NULL, false, NULL, 'ana', 'planner', 1798723596561880, NULL, NULL, 12, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723596561880);
INSERT INTO public.handoffs VALUES (72, '01a2cc47-f363-7748-8554-34726f8dc9a0', 'HEJ1-QB22', 'team', '01a2cc47-f363-7172-9598-80162b7c629d', NULL, '01a2cc47-f363-7748-8554-34726f8dc9a0', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, 'ee862d71513c5ca3c95413fd63a63d34', NULL, 1, 'Open the zeppelinasked door with password=[REDACTED:password]', NULL, NULL, 'active', 'porter', 'porter', NULL, NULL, 'project', NULL, 14, 'waiting', true, false, 0, NULL, 1799328397502636, 'remote-1ae81de8698b', 'porter', 'porter', NULL, NULL, '5cc4960287d06eec', 60000000, 1798723597502636, 1798723597437548, 'a127ad75c172f712', 75, 1798723597155656, 1798723597502636, NULL, false, NULL, 'ana', 'planner', 1798723597155656, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723597155656);
INSERT INTO public.handoffs VALUES (81, '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', 'HRKD-FAMT', 'team', '01a2cc47-f6ab-78ae-a4ef-0fa468390db2', NULL, '01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', NULL, NULL, NULL, 'ben', 'builder', NULL, 'builder', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Pay the zeppelinunapproved bill', NULL, NULL, 'active', 'payer', 'payer', NULL, NULL, 'project', NULL, 8, 'open', true, false, 0, NULL, 1799328397995697, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723597995697, NULL, NULL, 82, 1798723597995697, 1798723597995697, NULL, false, NULL, 'ben', 'builder', 1798723597995697, 'c8e3c1db2308eca17b62fb74', 'task', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723597995697);
INSERT INTO public.handoffs VALUES (83, '01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'Z2MR-ZYVE', 'team', '01a2cc47-f701-78ff-8478-a4a2488b3247', NULL, '01a2cc47-f701-7cea-8e04-8b5c79c9d826', NULL, NULL, NULL, 'ben', 'builder', NULL, 'builder', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Pay the zeppelinamended bill', NULL, NULL, 'active', 'payer', 'payer', NULL, NULL, 'project', NULL, 8, 'accepted', true, false, 0, NULL, 1798730798314756, 'bots', 'payer', 'payer', NULL, NULL, 'f939555d447af316', 7200000000, NULL, 1798723598314756, '4e5b3025133fedba', 88, 1798723598081730, 1798723598382774, NULL, false, NULL, 'ben', 'builder', 1798723598235050, 'c8e3c1db2308eca17b62fb74', 'change', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723598081730);
INSERT INTO public.handoffs VALUES (92, '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', 'E3W9-4WDR', 'team', '', NULL, '01a2cc47-f964-785a-9e04-4ebb1ce48c8a', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, '', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 0, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 93, 1798723598692578, 1798723598758614, 1798723598758614, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723598692578);
INSERT INTO public.handoffs VALUES (106, '01a2cc47-fdb4-700f-9c92-a744147a56e9', 'GRFH-JG9R', 'team', '01a2cc47-fdb4-7942-ae62-7de7694bd880', NULL, '01a2cc47-fdb4-700f-9c92-a744147a56e9', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Fit out the zeppelinciting gondola', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1799328399796446, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723599796446, NULL, NULL, 106, 1798723599796446, 1798723599796446, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798723599796446);


--
-- Data for Name: held_requests; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.held_requests VALUES ('01a2cc47-f701-7cea-8e04-8b5c79c9d826', 'H0Mbx70svYRFh7qSlGWmL/vzHJLp+7+pSqa3jv3wu3kD3IOrnUqxFzwdkpa/7W1Z0zP4HTSuHZaJ/u1xYCKluAvNbfnoUcAdRcpKii5KRNwDhm7686snw3hcxzMU3WMRt6GhgtI462PqlR8ByZGRcU1Z36KQWiHFojlgipt6IxZexyYiQ78XgEXEauOYoS+m4KIkuJqQmBpban4rV+AZbddUW1ZUTlzSIDGUDVnGbChX2DB1GTp5H7U/7QN4LMplHgoXG5lSP4XUI61qbW0ylAX4/8YFXNdEVkjpehwm24k1FC4OQRadejdcvo6BSMcDBahvmWKtdzrHbNZOt4G86prgM8r8CnVco9eATV14hEPzPbdd/L8EXowZC3R9ZGAFCq2TeiJlqfWKekvPAB2Wtlv/6fZG9lw=');


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES ('store', 'AAf3radyVeBaONsw3KqsUlkUMJsb7FH2RGmXF49y3tXGI0itGN7hg2/XvGZ2LX3fXBvXlkVMqrX/w8VL');


--
-- Data for Name: links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.links VALUES ('efdf8c69c4fd5258', 89, 'efdf8c69c4fd5258b8f8c215013c728b588c2f620ee76193f3722424d4998a11', 1798723598447765, 1798809998447765, 'ana', 'team', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', '01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', 1, NULL, NULL, true);


--
-- Data for Name: log_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.log_head VALUES (1, 108, 1798723600019849, '1ec92340c03bd997663e37b7dbcc1ebb4b98451809b0979cd0a52b8ed52b3afd', NULL);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES ('owner', 'team', 'admin', 1798723471753778, 'admin', NULL);
INSERT INTO public.members VALUES ('ana', 'team', 'admin', 1798723471888800, 'admin', NULL);
INSERT INTO public.members VALUES ('ben', 'team', 'writer', 1798723471918612, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-3dbcc5fa8a70', 'team', 'writer', 1798723472324658, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-9179e32fc181', 'team', 'writer', 1798723472831410, 'writer', NULL);
INSERT INTO public.members VALUES ('kiosk', 'team', 'writer', 1798723472961772, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-1ae81de8698b', 'team', 'writer', 1798723596401768, 'writer', NULL);
INSERT INTO public.members VALUES ('bots', 'team', 'writer', 1798723597843170, 'writer', NULL);


--
-- Data for Name: memories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memories VALUES (96, 'a3f7e4dd-8248-49e1-84d3-be67d29c8d6e', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is red.', 'mast.colour', '3350006de0bdb598575384a5', 'b7a2763c50a57dbc2b7fbea3332ffa03e6f8afddccc182b67573cf4ef9e28c88', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798723598968252, NULL, NULL, NULL, NULL, NULL, 1, 1798723598968252, NULL, 0, 0, 0, NULL);
INSERT INTO public.memories VALUES (97, '90d62e75-d5d0-4978-b73f-1e14ce7ce89d', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is blue.', 'mast.colour', '3350006de0bdb598575384a5', 'dfa804d4f083f69719078bb04c5b94020e75fbe4fac76f771c66612b79298746', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'pending', false, NULL, NULL, 1798723599053695, NULL, NULL, NULL, NULL, NULL, 1, 1798723599053695, NULL, 0, 0, 0, NULL);
INSERT INTO public.memories VALUES (99, 'e65f820b-5c89-46d2-9716-2be7bf536deb', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'inferred', 'fact', 'The winch squeaks in winter.', NULL, '2a60a1a5772c821c5286b3d9', 'f92b2d7594491f87006e074e53400702e05b923e1c1c8c5595e27e4cc98351fa', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798723599149717, NULL, NULL, NULL, NULL, NULL, 1, 1798723599149717, NULL, 0, 0, 0, NULL);
INSERT INTO public.memories VALUES (100, 'd4c9c46a-2b02-436a-b74d-8d0348fe44ae', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', '', NULL, NULL, 'c09b0c37a1c9537d1748038d93de2481978e54d4591141281213b33969765d91', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'deleted', false, NULL, NULL, 1798723599224865, 1798723599435526, NULL, NULL, NULL, 'ana', 2, 1798723599435526, NULL, 0, 0, 0, NULL);
INSERT INTO public.memories VALUES (95, 'db60cf6d-34a8-427d-8562-a91bcd83b63a', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The gondola seats twelve.', NULL, '678308b353f47bee9fc4d5bc', '0c7f6e33bbeb40c63049b5d62ac4abeac606c68f7cd528fea37a24c7e25db16e', '["cabin"]', '[{"ref":"01a2cc47-e803-79ca-926e-e5546776764e","kind":"handoff"}]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798723598845823, NULL, NULL, NULL, NULL, NULL, 1, 1798723598845823, 1798723599644773, 1, 0, 1, 101);
INSERT INTO public.memories VALUES (105, '7e88a2b4-f630-4ef8-90ef-d10b02c672a7', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'feedback', 'fact', 'The ballast is water.', NULL, '7a0c37db85c73b370e65cff9', '53b470d38d8331a6de02484c90cd33d8acbbf04bad1141d0418eee8000129d39', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798723599713515, NULL, NULL, NULL, NULL, NULL, 1, 1798723599713515, NULL, 0, 0, 0, NULL);


--
-- Data for Name: memory_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_conflicts VALUES (98, '01a2cc47-facd-7e30-ba0d-4d3918ccce74', 'team', 'team', 'a3f7e4dd-8248-49e1-84d3-be67d29c8d6e', '90d62e75-d5d0-4978-b73f-1e14ce7ce89d', 'They give the same key different values.', NULL, 1798723599053695);


--
-- Data for Name: memory_corrections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_corrections VALUES (104, '01a2cc47-fccc-7b1e-8fba-e215977dff05', 'ana', 'gondola', '7e88a2b4-f630-4ef8-90ef-d10b02c672a7', NULL, '["db60cf6d-34a8-427d-8562-a91bcd83b63a"]');


--
-- Data for Name: memory_jobs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_spaces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_spaces VALUES ('team', 5, 19, 1798723598845823);


--
-- Data for Name: memory_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_terms VALUES (95, '{6fa989e218fd71,9eb6f0bbe0f6c3,0a0d7188f2ee1d,08cfc51bfaded7}');
INSERT INTO public.memory_terms VALUES (96, '{f3ef553152c5a6,06445ebc898824,193470ce9b2c87,f3ef553152c5a6,6a8dcafc52d196}');
INSERT INTO public.memory_terms VALUES (97, '{f3ef553152c5a6,182ab89a17dd39,193470ce9b2c87,f3ef553152c5a6,6a8dcafc52d196}');
INSERT INTO public.memory_terms VALUES (99, '{4835607b1b1046,380f6fb1c3f72a,ef673445b3897d}');
INSERT INTO public.memory_terms VALUES (105, '{1c879a6ea5b912,5c8ccb7d47cb3b}');


--
-- Data for Name: memory_vectors; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_vocabulary; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_vocabulary VALUES (44674191380772547, 1);
INSERT INTO public.memory_vocabulary VALUES (2829531047194141, 1);
INSERT INTO public.memory_vocabulary VALUES (2480245298618071, 1);
INSERT INTO public.memory_vocabulary VALUES (31430132083785073, 1);
INSERT INTO public.memory_vocabulary VALUES (1764023541008420, 1);
INSERT INTO public.memory_vocabulary VALUES (29992250487525782, 2);
INSERT INTO public.memory_vocabulary VALUES (6802371788660025, 1);
INSERT INTO public.memory_vocabulary VALUES (7094533525023879, 2);
INSERT INTO public.memory_vocabulary VALUES (68661568519456166, 2);
INSERT INTO public.memory_vocabulary VALUES (67385993639201149, 1);
INSERT INTO public.memory_vocabulary VALUES (20324886821670982, 1);
INSERT INTO public.memory_vocabulary VALUES (15779571093993258, 1);
INSERT INTO public.memory_vocabulary VALUES (8030396698966290, 1);
INSERT INTO public.memory_vocabulary VALUES (26050503465487163, 1);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES (35, '01a2cc47-e537-7b51-ab9b-618c2373bd2b', '{"message_id":"01a2cc47-e69d-7543-88bd-734a6aad089c","parts":[{"text":"Delivery to translator failed. It cannot be reached. It will be tried again."}],"kind":"reason","side":"holder","subject":"remote-3dbcc5fa8a70","agent":"translator","created_at":"2026-12-31T13:26:33.885730Z"}', NULL);
INSERT INTO public.messages VALUES (43, '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', '{"message_id":"01a2cc47-e91e-7572-9499-1b21d51354f7","parts":[{"text":"In which currency?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-31T13:26:34.526477Z"}', NULL);
INSERT INTO public.messages VALUES (44, '01a2cc47-e803-79ca-926e-e5546776764e', '{"message_id":"01a2cc47-e976-7de9-8236-291dd2ae2886","parts":[{"text":"How tall?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-31T13:26:34.614188Z"}', NULL);
INSERT INTO public.messages VALUES (45, '01a2cc47-e803-79ca-926e-e5546776764e', '{"message_id":"01a2cc47-e9cc-7dc6-9e52-43d4b6e01adf","parts":[{"text":"Forty metres"}],"kind":"answer","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:34.700459Z"}', NULL);
INSERT INTO public.messages VALUES (46, '01a2cc47-e803-79ca-926e-e5546776764e', '{"message_id":"01a2cc47-e9fb-7129-b8ef-73e624396d36","parts":[{"text":"Halfway there"}],"kind":"comment","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-31T13:26:34.747456Z"}', NULL);
INSERT INTO public.messages VALUES (50, '01a2cc47-e896-7c58-938b-7914a5165bd4', '{"message_id":"01a2cc47-ebbd-77de-b6d6-137fb24bc0ce","parts":[{"text":"Nobody builds them"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-31T13:26:35.197093Z"}', NULL);
INSERT INTO public.messages VALUES (52, '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', '{"message_id":"01a2cc47-ec51-7014-95ef-c79ed8058592","parts":[{"text":"Not my field"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-31T13:26:35.345255Z"}', NULL);
INSERT INTO public.messages VALUES (54, '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', '{"message_id":"01a2cc47-ecb1-7d95-a94a-2916502881de","parts":[{"text":"No longer needed"}],"kind":"reason","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:35.441355Z"}', NULL);
INSERT INTO public.messages VALUES (58, '01a2cc47-ee45-7d39-9774-68d2382d57ce', '{"message_id":"m1","parts":[{"text":"Paint the zeppelindelegated hangar"}],"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:35.845792Z"}', NULL);
INSERT INTO public.messages VALUES (60, '01a2cc47-ee89-736c-864c-31ef64d64eaf', '{"message_id":"01a2cc47-ee89-7c12-bc6d-54f58f031fd5","parts":[{"raw":"UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==","media_type":"application/vnd.handoff.changes+zip","filename":"changes.zip"}],"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:35.913369Z"}', NULL);
INSERT INTO public.messages VALUES (68, '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', '{"message_id":"67fecc2cc697192936777ad5bac1aeca-67","parts":[{"text":"Open the zeppelinanswered door with password=[REDACTED:password]"}],"metadata":{"handoff_as_written":true},"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:36.561880Z"}', '3jQzxZuSFRhO64hvnbH1u/YA5mgQi4Q89ioXup99HSd1cFldeQ6liigKI4obNgiu9e4iiFPqyE26pmsZdvRukixT9aUSky0OJRgNoze2Apeik5IZl08U9q1W22VPwzYlkKMp5Kmk8urdak5ZO6gDKajZYvtGPoYo2G+ojc62rxZZsQnsqhav/u6KNAaVpftPObwzrWyeSGdIttNIN08LXKsfpOn+F3Rk+4wGnRfYWRiBCS37iIL1P1uA/XPdCcpuPEj2iMLVvVyGZrEHl5KsxRbQqona3ieLN/BKBJ21VQbIvbx7JVMjluORX+L40njzlPymdJwDqww8nFxXOjH+WpXnkfl1IPpUbIwV3kPpzrczEFV1VxhGAkHwhD31wRGt2LgzMepfElj9yhjO9cjl2Kzacu5d9Bo=');
INSERT INTO public.messages VALUES (72, '01a2cc47-f363-7748-8554-34726f8dc9a0', '{"message_id":"67fecc2cc697192962daf80ea7ac7ade-71","parts":[{"text":"Open the zeppelinasked door with password=[REDACTED:password]"}],"metadata":{"handoff_as_written":true},"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-31T13:26:37.155656Z"}', 'UHvw/mE1nJBHlbFtKhVwgUHm/5qPHofsoFerr8yE0FxXBMqTbJLnssK2a+PA4UtMxij2jcieKVuVzpbKX7d4spKS57A3HLUxf68zrddI8d3oWciOgmgzcz7Z56p52JlYsGXkXYcQqqEMF1+1hiyaeHJOmAjDoxEw9MeNJJqJG4Xo6/d55peZ77k3CuGhoekrRVUkQ7D7OoTfna4uZk5APePAUQ0NeyVj17cqzX5AtO+Rn9aB/dFgNy2WpCas13CX2RsuWIp+wUN0n5DOifxtuCRj9J15/2V0ZRihtzaesEkYvTnaunb/PtIAjs6V5M5diDAHgEbHANJsP6mpjSnBUkQU8UvWg4PruOhAIN0GQPy6APNyru52ek6cU2CJ0YWV+GqV2RPJ44ZSMGUJSrQNcZcWTTo=');
INSERT INTO public.messages VALUES (75, '01a2cc47-f363-7748-8554-34726f8dc9a0', '{"message_id":"573ee94a-0b5b-49b0-9d6b-27971271a7d9","parts":[{"text":"Which door?"}],"kind":"question","side":"holder","subject":"remote-1ae81de8698b","agent":"porter","created_at":"2026-12-31T13:26:37.502636Z"}', NULL);


--
-- Data for Name: oauth_clients; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: oauth_codes; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: observations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observations VALUES ('ana', 'first', 'team', 'monday', 'planner', 1798723599870070, 107, 0, 1799328399879945, '{"observation_id":"first","session_id":"monday","agent":"planner","at":"2026-12-31T13:26:39.870070Z","kind":"prompt","text":"Oil the winch"}');


--
-- Data for Name: observed_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observed_sessions VALUES ('ana', 'team', 'monday', 'planner', NULL, 1798723599870070, 1798723599870070, NULL, 1799328399879945, true, 0, -1, false, NULL, NULL, NULL, NULL);


--
-- Data for Name: outside_ids; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.outside_ids VALUES ('b15b8efded6667c0e3d8d531c6a55f51', '01a2cc47-e537-7b51-ab9b-618c2373bd2b', 1798723593885730, NULL);
INSERT INTO public.outside_ids VALUES ('6146c858bfad88c26e2a715ab3911f10', '01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', 1798723594526477, NULL);
INSERT INTO public.outside_ids VALUES ('4d5ef200fbbd392d30656bfa1714893d', '01a2cc47-e803-79ca-926e-e5546776764e', 1798723594614188, NULL);
INSERT INTO public.outside_ids VALUES ('395170d3ef68126040c1dcebb18ad007', '01a2cc47-e803-79ca-926e-e5546776764e', 1798723594700459, NULL);
INSERT INTO public.outside_ids VALUES ('584cd43bbcaa4382a158f576dd620065', '01a2cc47-e803-79ca-926e-e5546776764e', 1798723594747456, NULL);
INSERT INTO public.outside_ids VALUES ('4e11a609572cb97f76f1399d8634709c', '01a2cc47-e896-7c58-938b-7914a5165bd4', 1798723595197093, NULL);
INSERT INTO public.outside_ids VALUES ('0c2e1e8f94b51a642e29358019fc7b6c', '01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', 1798723595345255, NULL);
INSERT INTO public.outside_ids VALUES ('1258dc0cdf2d48813f9fd09a50702e56', '01a2cc47-ec7f-78cf-a1bc-61f9cd057869', 1798723595441355, NULL);
INSERT INTO public.outside_ids VALUES ('2af51ddf3bd8dd0751f629faa275b4fe', '01a2cc47-ee45-7d39-9774-68d2382d57ce', 1798723595845792, NULL);
INSERT INTO public.outside_ids VALUES ('9d42c9db30ec8ea34904dce5a7645aa9', '01a2cc47-ee89-736c-864c-31ef64d64eaf', 1798723595913369, NULL);
INSERT INTO public.outside_ids VALUES ('3ad0e14b0e08ce7aea63a116d05767d8', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 1798723596561880, NULL);
INSERT INTO public.outside_ids VALUES ('3c92eecdd353850df8e91ac5ef1b2ec5', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 1798723596911439, NULL);
INSERT INTO public.outside_ids VALUES ('e3f0e3ed837df2dac0910b01109cee02', '01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 1798723596911439, 'i10EdWZesbskwu66tKHB8zI73xjzXOAHbaIlziEYgX23sOrDuvoKhfYscxeudJHuof7B5BDEhq889j4rugW11A==');
INSERT INTO public.outside_ids VALUES ('c0ed8e4e4344adbdf2f9600783b5d215', '01a2cc47-f363-7748-8554-34726f8dc9a0', 1798723597155656, NULL);
INSERT INTO public.outside_ids VALUES ('dd151fe580d090e38b0e3bd9d73ed405', '01a2cc47-f363-7748-8554-34726f8dc9a0', 1798723597437548, NULL);
INSERT INTO public.outside_ids VALUES ('3569a67f5171f0ca0c819b64b9794981', '01a2cc47-f363-7748-8554-34726f8dc9a0', 1798723597437548, '+u1LqvRV3woYnpQhIFLryMyVocN9TiwzV3gUTHJ3LiZfL3JtqFVSacnMoBiY8XarbyqbDISQrvoqwncY0K66jQ==');
INSERT INTO public.outside_ids VALUES ('77580a74e0d47fa4c63f0cbea1302d31', '01a2cc47-f363-7748-8554-34726f8dc9a0', 1798723597502636, NULL);


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.projects VALUES ('team', 'team', 'team', 1798723471753778);


--
-- Data for Name: recall_traces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.recall_traces VALUES ('01a2cc47-fccc-7b1e-8fba-e215977dff05', 'ana', 1, 'team', 'gondola', '[["db60cf6d-34a8-427d-8562-a91bcd83b63a","selected","It was among the best matches.",0.902]]', false, NULL, 1798723599564438, 1799933199564438);


--
-- Data for Name: repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.repositories VALUES ('root:1a2b', 'team', 17, 'ana');


--
-- Data for Name: rescues; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: submissions; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: subscriptions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.subscriptions VALUES ('068a149dc4ff93dd', 59, 'push', 'team', '01a2cc47-ee45-7d39-9774-68d2382d57ce', '01a2cc47-ee45-7d39-9774-68d2382d57ce', '6388586d737c3e75dcc3fd20fa780b90', 'LWJo8jf7leqVzUiKghJuaZzOAdw7wMXmv7pRHlxvDYtxzI3pHTCdX9p6zANlud1FH72DSdLW/zqidICGWIXjEbDL1SyHblG062a3aPoGTx0NowvyXm315t7ZrDMsk0Ydi+BuyfBnQm55QOFO3nWTX+XWq6DxLO9p6FECEOVwkS6L9wM5Ubi7dHEHmdYjvMI=', '320a54415dabd8c3', 'ana', 'db59f6022941', 1798723595856561, 'active', 58, 0, NULL, 0, NULL, NULL);
INSERT INTO public.subscriptions VALUES ('65034ef671e5b64b', 20, 'webhook', 'team', NULL, NULL, NULL, 'rMzk+rmoe27SGobyTSKOCT2Gs9QjAMrruHGZf2Jm/L7t6cstJHcwIMkNwIyWcfaEeaHwTliBeYyxhNQ6qcuq1DYlhxR91aDouZIXONN2ZThjHFu0RBCnj88yA9TU9p8/dqJfPkSugow8dt4/R9lyMi1L5pG9sxuk5zWGp9EtyJ8vxYZ5GlGlFixMr8V1I/MNiO+rYw1eykf0frWzxKKm/y2mN0rW12jwt0j1sTkZmHvFdpliKBB9iriHPnUaNC4=', '320a54415dabd8c3', 'ana', NULL, 1798723472590271, 'active', 26, 1798723601490305, NULL, 3, 1798723593239575, 'Could not connect: All connection attempts failed');
INSERT INTO public.subscriptions VALUES ('59e69fc29376ad6f', 21, 'webhook', 'team', NULL, NULL, NULL, 'W5PkVF2Au4OooKIkc7l8VxHO7vkE16cdbNaWb5tKWRaML6Dz/yLyd4Q3/iqSTUy1EzQT4B1LJOuO+Szx1Eh4DVdoOmW8RqQz7Mrj9uTHE36Z48Pg1TUUdf4ulw9nrt3+JhTf1pRJ3KevVjKiHfQCQCdZwzovVpstnWDXL+017ocTGf7HEz6xcIe9U74CvA3NAy8NWX25WM/mkM/0YqYPAPST7QkvhFZosvfeqRh6vxU4XqnXdBXtz9+T4Yoq89aHivOz', '320a54415dabd8c3', 'ana', NULL, 1798723472737005, 'active', 26, 1798723601127221, NULL, 3, 1798723593289545, 'Could not connect: All connection attempts failed');


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tokens VALUES ('41bafb636cf0', '9c206ea4e86700fc5d2a2ab92df357d269911c74bd8244507ee6ffa7823c5935', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798723471662899, NULL, NULL, 'api', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('56e9f7d7b512', '3e50ac03054f19666b1b89914fdcae9fb74b5c2e152e7e2c8535307bd51427a0', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798723471753778, NULL, NULL, 'api', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('db59f6022941', '6fb3a33d3afd3548f4e061ef4940bb9837848513eb63c1b42f3f5dcb5b38ee4a', 'ana', 'planner', 'admin handoff:read handoff:write memory:read memory:write', 1798723471888800, NULL, NULL, 'api', NULL, NULL, NULL, true, NULL, NULL);
INSERT INTO public.tokens VALUES ('ef14fad43153', 'e4f6dbba67c9679af2a4dfc4bec9f8218733648053cf01be1324eaeb941124da', 'ben', 'builder', 'handoff:read handoff:write memory:read memory:write', 1798723471918612, NULL, NULL, 'api', NULL, NULL, NULL, true, NULL, NULL);
INSERT INTO public.tokens VALUES ('3e0867e8da13', 'ed33cebe272168a5840a9c070cc1091b7bec6cde4d65834bf77118f786420437', 'cy', NULL, 'handoff:read memory:read', 1798723471946471, NULL, 1798723471964954, 'api', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('00837aa48619', '4a091b09e90b8c9dd9060c13dcae832a1e23ebe62c80f95ce443756fc28f7634', 'kiosk', NULL, 'handoff:read handoff:write', 1798723472961772, NULL, NULL, 'api', NULL, NULL, NULL, NULL, 'team', 'sending');
INSERT INTO public.tokens VALUES ('20f7ab35ae09', '13c29c5da7d300f08f0752a0bccac36db164a7136505c7d3790b8e1ea3b04c19', 'remote-9179e32fc181', 'surveyor', 'handoff:read handoff:write', 1798723473022211, 1806499473022211, NULL, 'api', 'Parts', NULL, NULL, true, 'team', 'parts');
INSERT INTO public.tokens VALUES ('a812e5535a93', '9f72a891270457c3b468427d160750a08f882f6b688bace98eb0342ed53e0c76', 'bots', 'payer', 'handoff:read handoff:write memory:read memory:write', 1798723597843170, NULL, NULL, 'api', NULL, NULL, NULL, true, NULL, NULL);
INSERT INTO public.tokens VALUES ('5cc7077d19d1', '42d3e9b0d25f0558c58c9a7128723c745c6d147fed963e395d087c51c94a4f0a', 'ana', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798723597864803, NULL, NULL, 'api', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('55e44094a8c6', 'ca7d67a32b5c94047081ef5b077ee7c16e688df14402da3888c6051909889e38', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798723600019849, NULL, NULL, 'api', NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES ('team', 9643);


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.versions VALUES ('01a2cc46-0e98-7254-a96e-977052e54ff6', 1, 27, '{"goal":"Price the zeppelinexpired hangar","name":"expired"}');
INSERT INTO public.versions VALUES ('01a2cc47-e417-7ef1-9e04-9d257dd2d5f6', 1, 29, '{"goal":"Price the zeppelinopen hangar","name":"open","done_when":"Two quotes agree","summary":"Größe: 格納庫 🎈, ''quoted'', 100% \\ and\na second line","next_steps":["Ring the builder"],"constraints":["Stay under 5 million"],"facts":[{"text":"The site is level"}],"decisions":[{"text":"Use steel"}],"rejected":[{"text":"Canvas tears"}],"open_questions":["Who insures it?"],"changed_files":[{"path":"plans/hangar.md"}],"extra":{"large":1152921504606846976,"nested":[null,1.5]}}');
INSERT INTO public.versions VALUES ('01a2cc47-e481-708b-8cf7-ca1b3f8e1ceb', 1, 30, '{"goal":"Price the zeppelindraft hangar","name":"draft"}');
INSERT INTO public.versions VALUES ('01a2cc47-e4dd-7358-8562-3e4e861cf39a', 1, 31, '{"goal":"Price the zeppelinprivate hangar","name":"private","visibility":"private"}');
INSERT INTO public.versions VALUES ('01a2cc47-e537-7b51-ab9b-618c2373bd2b', 1, 32, '{"goal":"Price the zeppelinremote hangar","name":"remote","target_agent":"translator"}');
INSERT INTO public.versions VALUES ('01a2cc47-e5e2-71bf-947a-3834f735519c', 1, 33, '{"goal":"Price the zeppelinaccepted hangar","name":"accepted"}');
INSERT INTO public.versions VALUES ('01a2cc47-e78c-7f31-b7a8-9d4b3591a9df', 1, 37, '{"goal":"Price the zeppelinwaiting hangar","name":"waiting"}');
INSERT INTO public.versions VALUES ('01a2cc47-e803-79ca-926e-e5546776764e', 1, 39, '{"goal":"Price the zeppelincompleted hangar","name":"completed"}');
INSERT INTO public.versions VALUES ('01a2cc47-e896-7c58-938b-7914a5165bd4', 1, 41, '{"goal":"Price the zeppelinfailed hangar","name":"failed"}');
INSERT INTO public.versions VALUES ('01a2cc47-e803-79ca-926e-e5546776764e', 2, 47, '{"goal":"Price the zeppelincompleted hangar","name":"completed","summary":"Two quotes are in"}');
INSERT INTO public.versions VALUES ('01a2cc47-ec25-7ea7-a6fe-12b0aacb42a7', 1, 51, '{"goal":"Price the zeppelindeclined hangar","name":"declined","target_agent":"builder"}');
INSERT INTO public.versions VALUES ('01a2cc47-ec7f-78cf-a1bc-61f9cd057869', 1, 53, '{"goal":"Price the zeppelincancelled hangar","name":"cancelled"}');
INSERT INTO public.versions VALUES ('01a2cc47-ed13-705d-9073-0e811393ec84', 1, 55, '{"goal":"Price the zeppelinsuperseded hangar","name":"superseded","constraints":["Keep the doors"]}');
INSERT INTO public.versions VALUES ('01a2cc47-ed56-772b-936e-5cc19794e9f4', 1, 57, '{"goal":"Price the zeppelinsuccessor hangar","name":"successor","citations":[{"ref":"01a2cc47-e803-79ca-926e-e5546776764e","kind":"handoff"}]}');
INSERT INTO public.versions VALUES ('01a2cc47-ee45-7d39-9774-68d2382d57ce', 1, 58, '{"goal":"Paint the zeppelindelegated hangar","summary":"Paint the zeppelindelegated hangar"}');
INSERT INTO public.versions VALUES ('01a2cc47-ee89-736c-864c-31ef64d64eaf', 1, 60, '{"goal":"Raise the zeppelinparent roof"}');
INSERT INTO public.versions VALUES ('01a2cc47-ef02-72ed-9787-7c7e8d830bb2', 1, 62, '{"goal":"Cut the zeppelinpart beam"}');
INSERT INTO public.versions VALUES ('01a2cc47-ef6e-752f-9a90-d49cb7be4232', 1, 63, '{"goal":"Cut the zeppelindone beam"}');
INSERT INTO public.versions VALUES ('01a2cc47-f111-729c-ba7d-ad3a4097ccf4', 1, 68, '{"goal":"Open the zeppelinanswered door with password=[REDACTED:password]","summary":"Open the zeppelinanswered door with password=[REDACTED:password]","target_agent":"porter"}');
INSERT INTO public.versions VALUES ('01a2cc47-f363-7748-8554-34726f8dc9a0', 1, 72, '{"goal":"Open the zeppelinasked door with password=[REDACTED:password]","summary":"Open the zeppelinasked door with password=[REDACTED:password]","target_agent":"porter"}');
INSERT INTO public.versions VALUES ('01a2cc47-f6ab-74a5-a1a3-ca8b8e1150a6', 1, 81, '{"goal":"Pay the zeppelinunapproved bill","target_agent":"payer"}');
INSERT INTO public.versions VALUES ('01a2cc47-f701-7cea-8e04-8b5c79c9d826', 1, 83, '{"goal":"Pay the zeppelinamended bill","target_agent":"payer"}');
INSERT INTO public.versions VALUES ('01a2cc47-fdb4-700f-9c92-a744147a56e9', 1, 106, '{"goal":"Fit out the zeppelinciting gondola","citations":[{"ref":"db60cf6d-34a8-427d-8562-a91bcd83b63a","kind":"memory"}]}');
ALTER TABLE ONLY public.admissions
    ADD CONSTRAINT admissions_pkey PRIMARY KEY (kind, key, project_id);
ALTER TABLE ONLY public.agent_usage
    ADD CONSTRAINT agent_usage_pkey PRIMARY KEY (project_id, agent_key, day, subject);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (project_id, key);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.artifact_tails
    ADD CONSTRAINT artifact_tails_pkey PRIMARY KEY (handoff_id, artifact_id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (seq, "position");
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (last_seq);
ALTER TABLE ONLY public.citations
    ADD CONSTRAINT citations_pkey PRIMARY KEY (handoff_id, kind, record_id);
ALTER TABLE ONLY public.conversation_entries
    ADD CONSTRAINT conversation_entries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (handoff_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (handoff_id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.handoff_terms
    ADD CONSTRAINT handoff_terms_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY public.handoffs
    ADD CONSTRAINT handoffs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.held_requests
    ADD CONSTRAINT held_requests_pkey PRIMARY KEY (handoff_id);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.log_head
    ADD CONSTRAINT log_head_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (subject, project_id);
ALTER TABLE ONLY public.memories
    ADD CONSTRAINT memories_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.memory_conflicts
    ADD CONSTRAINT memory_conflicts_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.memory_corrections
    ADD CONSTRAINT memory_corrections_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.memory_jobs
    ADD CONSTRAINT memory_jobs_pkey PRIMARY KEY (author, project_id, session_id);
ALTER TABLE ONLY public.memory_spaces
    ADD CONSTRAINT memory_spaces_pkey PRIMARY KEY (space);
ALTER TABLE ONLY public.memory_terms
    ADD CONSTRAINT memory_terms_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY public.recall_traces
    ADD CONSTRAINT memory_traces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.memory_vectors
    ADD CONSTRAINT memory_vectors_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.memory_vocabulary
    ADD CONSTRAINT memory_vocabulary_pkey PRIMARY KEY (term);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.oauth_clients
    ADD CONSTRAINT oauth_clients_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_codes
    ADD CONSTRAINT oauth_codes_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.observations
    ADD CONSTRAINT observations_pkey PRIMARY KEY (author, id);
ALTER TABLE ONLY public.observed_sessions
    ADD CONSTRAINT observed_sessions_pkey PRIMARY KEY (author, project_id, session_id);
ALTER TABLE ONLY public.outside_ids
    ADD CONSTRAINT outside_ids_pkey PRIMARY KEY (digest, handoff_id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (key, project_id);
ALTER TABLE ONLY public.rescues
    ADD CONSTRAINT rescues_pkey PRIMARY KEY (handoff_id);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (project_id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (handoff_id, version);
CREATE INDEX agents_remote ON public.agents USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX agents_with_policy ON public.agents USING btree (project_id) WHERE (policy IS NOT NULL);
CREATE INDEX conversation_entries_by_handoff ON public.conversation_entries USING btree (handoff_id, seq);
CREATE INDEX conversations_by_context ON public.conversations USING btree (context_key);
CREATE INDEX conversations_by_due_time ON public.conversations USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX deliveries_by_agent ON public.deliveries USING btree (subject);
CREATE INDEX deliveries_by_due_time ON public.deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX events_by_chain ON public.events USING btree (chain_id, seq) WHERE (chain_id IS NOT NULL);
CREATE INDEX events_by_project ON public.events USING btree (project_id, seq) WHERE (project_id IS NOT NULL);
CREATE INDEX events_by_taker ON public.events USING btree (agent, seq) WHERE ((action)::text = 'resume'::text);
CREATE INDEX events_by_trace ON public.events USING btree (trace_id) WHERE ((trace_id IS NOT NULL) AND (to_state IS NOT NULL));
CREATE INDEX events_that_vouch ON public.events USING btree (project_id, subject, seq) WHERE (((action)::text = ANY ((ARRAY['memory_remember'::character varying, 'memory_merge'::character varying, 'memory_approve'::character varying])::text[])) AND (agent IS NULL));
CREATE INDEX handoff_terms_by_term ON public.handoff_terms USING gin (terms);
CREATE INDEX handoffs_by_approval ON public.handoffs USING btree (approval, seq) WHERE (approval IS NOT NULL);
CREATE INDEX handoffs_by_chain ON public.handoffs USING btree (chain_id, seq);
CREATE INDEX handoffs_by_change ON public.handoffs USING btree (project_id, changed_seq);
CREATE INDEX handoffs_by_create_key ON public.handoffs USING btree (create_key) WHERE (create_key IS NOT NULL);
CREATE INDEX handoffs_by_due_time ON public.handoffs USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX handoffs_by_inbox ON public.handoffs USING btree (target_key, state, changed_seq) WHERE (target_key IS NOT NULL);
CREATE INDEX handoffs_by_name ON public.handoffs USING btree (name_key) WHERE (name_key IS NOT NULL);
CREATE INDEX handoffs_by_original ON public.handoffs USING btree (retry_of_id) WHERE (retry_of_id IS NOT NULL);
CREATE INDEX handoffs_by_parent ON public.handoffs USING btree (parent_chain_id, seq) WHERE (parent_chain_id IS NOT NULL);
CREATE INDEX handoffs_by_resume_key ON public.handoffs USING btree (resume_key) WHERE (resume_key IS NOT NULL);
CREATE INDEX handoffs_by_state ON public.handoffs USING btree (project_id, state, changed_seq);
CREATE INDEX handoffs_by_target ON public.handoffs USING btree (target_key, state, queued_at, seq) WHERE (target_key IS NOT NULL);
CREATE INDEX handoffs_by_thread ON public.handoffs USING btree (thread_id);
CREATE INDEX handoffs_by_tree ON public.handoffs USING btree (tree_id) WHERE (tree_id IS NOT NULL);
CREATE INDEX handoffs_lapsed ON public.handoffs USING btree (project_id, state, changed_seq) WHERE (((state)::text = 'open'::text) AND (holder IS NOT NULL));
CREATE INDEX handoffs_unindexed ON public.handoffs USING btree (unindexed_seq) WHERE (unindexed_seq IS NOT NULL);
CREATE INDEX ix_admissions_project_id ON public.admissions USING btree (project_id);
CREATE INDEX ix_artifacts_handoff_id ON public.artifacts USING btree (handoff_id);
CREATE INDEX ix_citations_record_id ON public.citations USING btree (record_id);
CREATE INDEX ix_grants_login_id ON public.grants USING btree (login_id);
CREATE UNIQUE INDEX ix_handoffs_code ON public.handoffs USING btree (code);
CREATE UNIQUE INDEX ix_handoffs_id ON public.handoffs USING btree (id);
CREATE INDEX ix_members_project_id ON public.members USING btree (project_id);
CREATE UNIQUE INDEX ix_memories_id ON public.memories USING btree (id);
CREATE UNIQUE INDEX ix_memory_conflicts_id ON public.memory_conflicts USING btree (id);
CREATE INDEX ix_messages_handoff_id ON public.messages USING btree (handoff_id);
CREATE INDEX ix_outside_ids_handoff_id ON public.outside_ids USING btree (handoff_id);
CREATE UNIQUE INDEX ix_tokens_hash ON public.tokens USING btree (hash);
CREATE INDEX ix_tokens_subject ON public.tokens USING btree (subject);
CREATE INDEX links_by_due_time ON public.links USING btree (due_at);
CREATE INDEX links_by_handoff ON public.links USING btree (handoff_id) WHERE (handoff_id IS NOT NULL);
CREATE INDEX links_by_project ON public.links USING btree (project_id, seq) WHERE (project_id IS NOT NULL);
CREATE INDEX links_by_subject ON public.links USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX logins_by_token ON public.logins USING btree (token_id) WHERE (token_id IS NOT NULL);
CREATE INDEX members_by_due_time ON public.members USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX memories_by_due_time ON public.memories USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX memories_by_fingerprint ON public.memories USING btree (fingerprint, space);
CREATE INDEX memories_by_importance ON public.memories USING btree (space, type, importance, seq);
CREATE INDEX memories_by_key ON public.memories USING btree (claim_key, space) WHERE (claim_key IS NOT NULL);
CREATE INDEX memories_by_status ON public.memories USING btree (space, status, seq);
CREATE INDEX memories_by_successor ON public.memories USING btree (superseded_by_id) WHERE (superseded_by_id IS NOT NULL);
CREATE INDEX memory_conflicts_by_new ON public.memory_conflicts USING btree (new_id);
CREATE INDEX memory_conflicts_by_old ON public.memory_conflicts USING btree (old_id);
CREATE INDEX memory_conflicts_by_space ON public.memory_conflicts USING btree (space, resolution, seq);
CREATE INDEX memory_corrections_by_memory ON public.memory_corrections USING btree (memory_id);
CREATE INDEX memory_corrections_by_subject ON public.memory_corrections USING btree (subject, seq);
CREATE INDEX memory_terms_by_term ON public.memory_terms USING gin (terms) WITH (fastupdate=off);
CREATE INDEX memory_traces_by_due_time ON public.recall_traces USING btree (due_at);
CREATE INDEX memory_traces_by_subject ON public.recall_traces USING btree (subject, number);
CREATE INDEX oauth_clients_by_expiry ON public.oauth_clients USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX oauth_codes_by_expiry ON public.oauth_codes USING btree (expires_at);
CREATE INDEX oauth_codes_by_user_code ON public.oauth_codes USING btree (user_code_hash) WHERE (user_code_hash IS NOT NULL);
CREATE INDEX observations_by_due_time ON public.observations USING btree (due_at);
CREATE INDEX observations_by_session ON public.observations USING btree (author, project_id, session_id, at);
CREATE INDEX observations_by_time ON public.observations USING btree (author, project_id, at);
CREATE INDEX observed_sessions_by_due_time ON public.observed_sessions USING btree (due_at);
CREATE INDEX people_by_email ON public.people USING btree (email) WHERE (email IS NOT NULL);
CREATE UNIQUE INDEX people_by_identity ON public.people USING btree (issuer, provider_subject);
CREATE INDEX rescues_by_base ON public.rescues USING btree (base_id) WHERE (base_id IS NOT NULL);
CREATE INDEX submissions_by_end ON public.submissions USING btree (ends_at);
CREATE INDEX subscriptions_by_handoff ON public.subscriptions USING btree (handoff_id) WHERE (handoff_id IS NOT NULL);
CREATE INDEX subscriptions_by_project ON public.subscriptions USING btree (project_id, seq);
CREATE INDEX subscriptions_by_state ON public.subscriptions USING btree (state);
CREATE INDEX tokens_by_grant ON public.tokens USING btree (grant_id) WHERE (grant_id IS NOT NULL);
ALTER TABLE ONLY public.admissions
    ADD CONSTRAINT admissions_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
