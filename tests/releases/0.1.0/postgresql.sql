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
    error character varying
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.artifacts (
    seq bigint NOT NULL,
    "position" integer NOT NULL,
    handoff_id character varying NOT NULL,
    artifact character varying NOT NULL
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
CREATE TABLE public.deliveries (
    handoff_id character varying NOT NULL,
    subject character varying NOT NULL,
    turn character varying,
    place character varying,
    failures integer NOT NULL,
    due_at bigint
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
    client_id character varying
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
    changed_seq bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    deleted_at bigint,
    cites boolean DEFAULT false NOT NULL,
    tracestate character varying,
    waiting_since bigint,
    held_since bigint,
    held_span character varying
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
    revoke_hash character varying
);
CREATE TABLE public.log_head (
    id bigint NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    hash character varying NOT NULL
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
    unhelpful integer NOT NULL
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
CREATE TABLE public.memory_traces (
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
    message character varying NOT NULL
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
    expires_at bigint NOT NULL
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
    offboarded_at bigint
);
CREATE TABLE public.projects (
    id character varying NOT NULL,
    name character varying NOT NULL,
    kind character varying NOT NULL,
    created_at bigint NOT NULL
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
    kind character varying DEFAULT 'api'::character varying NOT NULL,
    name character varying,
    grant_id character varying,
    made_with character varying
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
INSERT INTO public.admissions VALUES ('email', 'dee@example.com', 'team', 'reader', 1798191835213900);
INSERT INTO public.admissions VALUES ('group', 'corp:pilots', 'team', 'writer', 1798191835260176);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agents VALUES ('team', 'planner', 'planner', NULL, NULL, 1798191834817252, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'builder', 'builder', NULL, NULL, 1798191834870606, 1798191956164739, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'translator', 'translator', NULL, NULL, 1798191835372844, NULL, NULL, 'remote-f2e78354f657', 'http://127.0.0.1:32839/agent', 'e75frA1AEar6Edp5+PPhFbaZgA3zSNr56VZeTfzcyUa6Eegn9iUoDIPvqZ+dtlvXANLOYRlznagBoFqFrjiZgDLaLFYADlfx', NULL, 1798191986418228, 'It cannot be reached.');


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0018');


--
-- Data for Name: artifacts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifacts VALUES (41, 0, '01a2ac97-c288-716c-a22b-d32f75f2761e', '{"artifact_id":"01a2ac97-c4ef-7740-b9d7-7eaa6dbe90a0","name":"quote","parts":[{"text":"4 million"},{"data":{"a":1}},{"raw":"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0+P0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6e3x9fn+AgYKDhIWGh4iJiouMjY6PkJGSk5SVlpeYmZqbnJ2en6ChoqOkpaanqKmqq6ytrq+wsbKztLW2t7i5uru8vb6/wMHCw8TFxsfIycrLzM3Oz9DR0tPU1dbX2Nna29zd3t/g4eLj5OXm5+jp6uvs7e7v8PHy8/T19vf4+fr7/P3+/w==","filename":"plan.bin"}]}');
INSERT INTO public.artifacts VALUES (42, 0, '01a2ac97-c288-716c-a22b-d32f75f2761e', '{"artifact_id":"result","name":"result","parts":[{"text":"4 million"}]}');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: citations; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES ('01a2ac97-c030-7361-be24-021215985504', 'remote-f2e78354f657', NULL, '1gLtD7hLSKZUjQP3f1rQYS3VRPAZSaFSo2iORygk43uGzX/vyTXhdCACKdk2gA4djBz0R4cfMDIuzpV/uvDr247NnkrZPxjcJcqVAoWPtlNkP52CS3ynmBbyT6DLqsnvFTZo+dDME1dyeOkKiqTf/SrJYDkCCINoy6KjAdFe6AGjqQICVoU1qUAOqomZmTuH46OaITbASKSArPvnvD8voZy6IowrY+NLNjzd1fVIRoIvL0Ku5sSMtOZAXOK1Hq/RJcZvCtdH8uyVuaz+vvX2pSIMVo/sm+4u4MFF4IcqNlSrgZ48', 2, 1798191959740721);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798191834562774, 'token_create', 'owner', NULL, 'cli', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"16481ea44598","member":"owner"}', NULL, NULL, '44499f6c15c9d2fea1e6d216f7b1d5b511bed32df76163b7ed7a150b619f6556');
INSERT INTO public.events VALUES (2, 1798191834693204, 'project_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"kind":"team"}', NULL, NULL, '179aa86eb54c471c28a96c9bc0a06dcdfeb924a496fe2fac8bc2fc839fba5960');
INSERT INTO public.events VALUES (3, 1798191834693204, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"owner","role":"admin"}', NULL, NULL, 'e2288d100da53509bcfc02b5832440610b8dc69ddb0e21005f1f6ee1a319bf65');
INSERT INTO public.events VALUES (4, 1798191834693204, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"4016e214a506","member":"owner"}', NULL, NULL, 'dd373cfcbd0de186a8d1c508b841b04fb6c45b6c2a79bedaf1eb9618cb9d798f');
INSERT INTO public.events VALUES (5, 1798191834817252, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ana","role":"admin"}', NULL, NULL, 'd31caea24d17ba85935e60ede64e3418a6aef7b41aa4a6c20bb19f9ffecc25a6');
INSERT INTO public.events VALUES (6, 1798191834817252, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"9e5e61bc4176","member":"ana"}', NULL, NULL, 'f719a723c7c931eefcb432fb749fdec0d09637a0637574c2f44ab4b691d2cd61');
INSERT INTO public.events VALUES (7, 1798191834870606, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ben","role":"writer"}', NULL, NULL, '2892f399321b5fbea7cf446cb7750e65368642a49eb09e86fe64cedf15e514d1');
INSERT INTO public.events VALUES (8, 1798191834870606, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"71c3544b17e8","member":"ben"}', NULL, NULL, '9d4d21db4a76ec2a1e26d902b1fe8d84334fab482403af013ff09c8c468bd0b8');
INSERT INTO public.events VALUES (9, 1798191834945499, 'member_set', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy","role":"reader"}', NULL, NULL, '3547973dc45e5918fa3cbb20abe662255c042cd152f3afa3a565b166a39f8053');
INSERT INTO public.events VALUES (10, 1798191834945499, 'token_create', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"6c08ff7a13e8","member":"cy"}', NULL, NULL, '548aad99edd0a427aa121e80cf3d6d8729b5abd888e9e293ad4f42f361181ac9');
INSERT INTO public.events VALUES (11, 1798191834994448, 'token_revoke', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"6c08ff7a13e8","member":"cy"}', NULL, NULL, 'e12c659c74ba3945327229672b38ba5550ffc16860d87b8aff1751ec9252e864');
INSERT INTO public.events VALUES (12, 1798191835081568, 'member_remove', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'c4abc1e93891ff5e4654df5fd867a40c5fdc4ab126a6abc6379f55896c21a8c6');
INSERT INTO public.events VALUES (13, 1798191835081568, 'person_remove', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, '0b7f9856c5cfa2cafe4237d39d60c75818f7088e554aea40774a4a970afe341b');
INSERT INTO public.events VALUES (14, 1798191835213900, 'invitation_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"email":"dee@example.com","role":"reader"}', NULL, NULL, 'e404dcb9351ec6d2952d8377fe1d5e70a1ac985c834580593db41babdf18f68b');
INSERT INTO public.events VALUES (15, 1798191835260176, 'group_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"group":"corp:pilots","role":"writer"}', NULL, NULL, '8c8a2c335bf9c7c924d9b3b6c18e1e332f03bc949cf29229cc52092ee8cffd5c');
INSERT INTO public.events VALUES (16, 1798191835312968, 'project_link', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '50f09314c7363fc2e03d3796f23e12dd0ec937886159742c65c80043039af761');
INSERT INTO public.events VALUES (17, 1798191835372844, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-f2e78354f657","role":"writer"}', NULL, NULL, 'e48050d084d0d6136b39a73c27cecf2c5b84ddf2a2ed3870a2abf7510fadaaec');
INSERT INTO public.events VALUES (18, 1798191835372844, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"translator","member":"remote-f2e78354f657"}', NULL, NULL, 'e502adec7cc72773da52fd09c5d23d4f241d68042793afdaf21c1128f503e152');
INSERT INTO public.events VALUES (19, 1798191835453324, 'webhook_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"subscription_id":"38a48dd7dca5a7a8"}', NULL, NULL, '5096b3bf07e59e688d928f111b54d5a16d02cb8257b2d0380b297aa2915be1e4');
INSERT INTO public.events VALUES (20, 1798191835579437, 'create', 'ana', 'planner', 'http', 'team', '01a2ac95-e9bb-769b-90bd-310e763e877d', '01a2ac95-e9bb-769b-90bd-310e763e877d', NULL, 'open', 1, NULL, NULL, NULL, '611f12dc5d3280366b511d7b0e2137e0f39c001c653da38d8f9ce4928abd9643');
INSERT INTO public.events VALUES (21, 1798191955765980, 'expire', NULL, NULL, NULL, 'team', '01a2ac95-e9bb-769b-90bd-310e763e877d', '01a2ac95-e9bb-769b-90bd-310e763e877d', 'open', 'expired', 1, NULL, NULL, NULL, '3934efe2fdf7cf708c8632df268b0e564a95f864df71a3f45106851f9617de35');
INSERT INTO public.events VALUES (22, 1798191955765980, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-bf35-74f0-80e1-57cc51eda738', '01a2ac97-bf35-74f0-80e1-57cc51eda738', NULL, 'open', 1, NULL, NULL, NULL, '56d67112cc3d74bb62412f16b50b05e00f25075f1c4b1cba3d9a8a9dea8fcc55');
INSERT INTO public.events VALUES (23, 1798191955878523, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-bfa6-7c60-bbdc-a9be692c2dd3', '01a2ac97-bfa6-7c60-bbdc-a9be692c2dd3', NULL, 'draft', 1, NULL, NULL, NULL, '712dbb66bc9ceb50bf24a0536fb7e65fa7079c8cc32aea5628b0fb44c9c16588');
INSERT INTO public.events VALUES (24, 1798191955951117, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-bfef-710c-bd57-e50650444692', '01a2ac97-bfef-710c-bd57-e50650444692', NULL, 'open', 1, NULL, NULL, NULL, 'adf8a1270df663854ceda4cd85304caaf31fb12e6701230303fab5fd023e41f3');
INSERT INTO public.events VALUES (25, 1798191956016784, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c030-7361-be24-021215985504', '01a2ac97-c030-7361-be24-021215985504', NULL, 'open', 1, NULL, NULL, NULL, 'c750157be6b7378d7b8cd066bbc8790adb37d9f5dcb5e0f2c559abebae773f14');
INSERT INTO public.events VALUES (26, 1798191956086881, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c076-7423-ae8f-f88a16d28d6b', '01a2ac97-c076-7423-ae8f-f88a16d28d6b', NULL, 'open', 1, NULL, NULL, NULL, '340564f3cff94aa4637ffcb8acc0b2852a4fbd1f266f642586cd212b748af43f');
INSERT INTO public.events VALUES (27, 1798191956164739, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac97-c076-7423-ae8f-f88a16d28d6b', '01a2ac97-c076-7423-ae8f-f88a16d28d6b', 'open', 'accepted', 1, NULL, NULL, NULL, 'cacca9f9dc3fa88a69318489a32b28b2b09540580255e845a18c20b42b1bdc5d');
INSERT INTO public.events VALUES (28, 1798191956418228, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', NULL, 'open', 1, NULL, NULL, NULL, '4c4acc4ef7f821dbc8d7eedbdd0a39445721d4c73dc6036005c79295ef713c63');
INSERT INTO public.events VALUES (29, 1798191956486437, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', 'open', 'accepted', 1, NULL, NULL, NULL, '94c22b69dda20a5c27d6446144d06a940b8fcf8f204da721783eba82ef4b3e18');
INSERT INTO public.events VALUES (30, 1798191956559490, 'resume', 'remote-f2e78354f657', 'translator', 'delivery', 'team', '01a2ac97-c030-7361-be24-021215985504', '01a2ac97-c030-7361-be24-021215985504', 'open', 'accepted', 1, NULL, NULL, NULL, '42dbb8d2c638d18df5785b8a2957c6589d232a8fe17f3052aebddadfb3676913');
INSERT INTO public.events VALUES (31, 1798191956559490, 'release', 'remote-f2e78354f657', 'translator', 'delivery', 'team', '01a2ac97-c030-7361-be24-021215985504', '01a2ac97-c030-7361-be24-021215985504', 'accepted', 'open', 1, NULL, NULL, NULL, 'e23b0b588c9b1a7fb175436297312b1e6058aa0436390ae589857188f331380b');
INSERT INTO public.events VALUES (32, 1798191956616298, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', NULL, 'open', 1, NULL, NULL, NULL, '4559f73aa0b5b1f9fbcedeb0ac93053ef43305f441e8b648f8e6e5ff1791685a');
INSERT INTO public.events VALUES (33, 1798191956681521, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'open', 'accepted', 1, NULL, NULL, NULL, 'a5314c592beb246285d0660ddabb9a5ff8d8e19206d4b4fadd387eeedca83e86');
INSERT INTO public.events VALUES (34, 1798191956746755, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', NULL, 'open', 1, NULL, NULL, NULL, '5349d61ec04be60710961d140e2283d1be5d44c2a79cf3c56b48abe126fbb74b');
INSERT INTO public.events VALUES (35, 1798191956800884, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', 'open', 'accepted', 1, NULL, NULL, NULL, '55b3df75d114bc1be11d0aa5d1a540d7f601edea786685c6c7da21a987ec4af2');
INSERT INTO public.events VALUES (36, 1798191956873574, 'ask', 'ben', 'builder', 'http', 'team', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'f0f9a0e49599b1ec5452d0f0dffe46916312981d7c6a68a50c32c43a4568216b');
INSERT INTO public.events VALUES (37, 1798191956960724, 'ask', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'accepted', 'waiting', 1, NULL, NULL, NULL, '7b7309784cd8dc7af429240f20ad2370d78e9530a9c8a52757e399bd2973d3b5');
INSERT INTO public.events VALUES (38, 1798191957044570, 'answer', 'ana', 'planner', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'waiting', 'accepted', 1, NULL, NULL, NULL, 'c4a3f26d7dcb67acdc15cb17330437536792bc4c467677a598d81066c7746404');
INSERT INTO public.events VALUES (39, 1798191957093570, 'comment', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'accepted', 'accepted', 1, NULL, NULL, NULL, 'd41bff405f7a5c11fbe4b279736e83e7a02d6f2c6974bd565a9dd0e5eb1c6ef8');
INSERT INTO public.events VALUES (40, 1798191957148769, 'update', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'accepted', 'accepted', 2, NULL, NULL, NULL, '89b685459019702d00d429a3826edd965d7b4bf4b56961173f577042037af481');
INSERT INTO public.events VALUES (41, 1798191957231339, 'attach', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'accepted', 'accepted', 2, NULL, NULL, NULL, '318873e1e80cd35308898e9ca422ea675a094e8274ef81a559c2202bda34f663');
INSERT INTO public.events VALUES (42, 1798191957300972, 'complete', 'ben', 'builder', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', 'accepted', 'completed', 2, NULL, NULL, NULL, 'f102e92c1e531fcfa2bb320104ffb4bd569da9ea8a05788acaf7e154a06dcdbd');
INSERT INTO public.events VALUES (43, 1798191957425337, 'fail', 'ben', 'builder', 'http', 'team', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', 'accepted', 'failed', 1, NULL, NULL, NULL, 'a568d7e068ebd98db6c04f2d0b116535c6610dbb17b8e4b2b2890d086515fe37');
INSERT INTO public.events VALUES (44, 1798191957518288, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', NULL, 'open', 1, NULL, NULL, NULL, 'e2b65032220414e84dc60e162a927418287788bef77981f06f6349237f47d258');
INSERT INTO public.events VALUES (45, 1798191957553828, 'decline', 'ben', 'builder', 'http', 'team', '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', 'open', 'declined', 1, NULL, NULL, NULL, '1f3b88a6ff54bfa27f4be4dfd5f68112523697f261473b2ed29c345fe3479008');
INSERT INTO public.events VALUES (46, 1798191957625873, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c679-7115-b798-ca5fe02527b5', '01a2ac97-c679-7115-b798-ca5fe02527b5', NULL, 'open', 1, NULL, NULL, NULL, '8bdbc9ea139cca788f7035ecee4e1b45cda8d304977ac812611c0fe124b48e78');
INSERT INTO public.events VALUES (47, 1798191957677390, 'cancel', 'ana', 'planner', 'http', 'team', '01a2ac97-c679-7115-b798-ca5fe02527b5', '01a2ac97-c679-7115-b798-ca5fe02527b5', 'open', 'cancelled', 1, NULL, NULL, NULL, '8b45d18dee3be96a4f18af7bb0ab3116655aa2cb1ab793f7377b6293b464a4d5');
INSERT INTO public.events VALUES (48, 1798191957764300, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c704-7e65-b423-1cedc6d3b962', '01a2ac97-c704-7e65-b423-1cedc6d3b962', NULL, 'open', 1, NULL, NULL, NULL, '1c24037bc92ae8b5a21decde2cab26d8fd57abb79255e6f63e6c094378b11984');
INSERT INTO public.events VALUES (49, 1798191957852498, 'supersede', 'ana', 'planner', 'http', 'team', '01a2ac97-c704-7e65-b423-1cedc6d3b962', '01a2ac97-c704-7e65-b423-1cedc6d3b962', 'open', 'superseded', 1, '{"successor":"01a2ac97-c75c-7af8-bd96-33c230d6f711"}', NULL, NULL, 'c579e00601f7a5070af32648f8ef5bf506376bbb76814d8db08e72e70c0fc19c');
INSERT INTO public.events VALUES (50, 1798191957852498, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c75c-7af8-bd96-33c230d6f711', '01a2ac97-c704-7e65-b423-1cedc6d3b962', NULL, 'open', 1, '{"supersedes":"01a2ac97-c704-7e65-b423-1cedc6d3b962"}', NULL, NULL, '5e757d461ec8c061c509169fa8006244abb354dc645d10ec0390d8485183ead6');
INSERT INTO public.events VALUES (51, 1798191958072559, 'create', 'ana', 'planner', 'a2a', 'team', '01a2ac97-c838-7f73-9e79-0ad434c20023', '01a2ac97-c838-7f73-9e79-0ad434c20023', NULL, 'open', 1, '{"aside":true}', NULL, NULL, '75afa200ebe698cfb4aff07202f4d675222e60df0781f3edd4c0f5b3aca2dd2f');
INSERT INTO public.events VALUES (52, 1798191958100451, 'push_set', 'ana', 'planner', 'a2a', 'team', '01a2ac97-c838-7f73-9e79-0ad434c20023', '01a2ac97-c838-7f73-9e79-0ad434c20023', NULL, NULL, 1, '{"subscription_id":"3f4e7e51cbe12ff0"}', NULL, NULL, '4ed52ad15de89d7e92a618ecdb13ebcd733cadcc6c4a10f5653df7878ae74e84');
INSERT INTO public.events VALUES (53, 1798191958149669, 'share', 'ana', 'planner', 'http', 'team', '01a2ac97-bf35-74f0-80e1-57cc51eda738', '01a2ac97-bf35-74f0-80e1-57cc51eda738', NULL, NULL, 1, '{"link":"ee63863923e9ee01","until":1798278358149669}', NULL, NULL, '39383a156c97656d1eabead1ed533a98be8d24442be4d9dfe68adbd849d53343');
INSERT INTO public.events VALUES (54, 1798191958181182, 'share', 'ana', 'planner', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', NULL, NULL, 2, '{"link":"69005c78c36730ea","until":1798278358181182}', NULL, NULL, '8799128e2f3e441af2ac9b3cee83f9e6d6e7d32492d67ef8a899af4142c78ddf');
INSERT INTO public.events VALUES (55, 1798191958238892, 'revoke', 'ana', 'planner', 'http', 'team', '01a2ac97-c288-716c-a22b-d32f75f2761e', '01a2ac97-c288-716c-a22b-d32f75f2761e', NULL, NULL, 2, '{"link":"69005c78c36730ea"}', NULL, NULL, '1e554a7ce2667285f9c6e46ba5f9154907e3d3f5a97fce08a65029df407aeab7');
INSERT INTO public.events VALUES (56, 1798191958308913, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-c924-7f2a-b726-5a75182a23fc', '01a2ac97-c924-7f2a-b726-5a75182a23fc', NULL, 'open', 1, NULL, NULL, NULL, '7628aaf3ec3009cfd8ac776142688e2605f603f2cf9685f63eabc96146d7490d');
INSERT INTO public.events VALUES (57, 1798191958370762, 'cancel', 'ana', 'planner', 'http', 'team', '01a2ac97-c924-7f2a-b726-5a75182a23fc', '01a2ac97-c924-7f2a-b726-5a75182a23fc', 'open', 'cancelled', 1, NULL, NULL, NULL, '37eb751beec6bbe6ad5b5e2f5e62b6860d3a12ec511a6fcbf257437bedb2db6b');
INSERT INTO public.events VALUES (58, 1798191958370762, 'delete', 'ana', 'planner', 'http', 'team', '01a2ac97-c924-7f2a-b726-5a75182a23fc', '01a2ac97-c924-7f2a-b726-5a75182a23fc', 'cancelled', 'cancelled', 1, NULL, NULL, NULL, 'ec54da9c729b1f9bf6c703c5ad1b34fc074ae3918f0a86736e6e672e32232557');
INSERT INTO public.events VALUES (59, 1798191958474652, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"37a26e3f-74ff-4839-ae45-b76cbffb1607","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'fc4a55ff7f2301ce100d2f196fe7f12e5b556ab17cffea3685e1ef42a244f60e');
INSERT INTO public.events VALUES (60, 1798191958594752, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"2bc7d982-5bb1-4974-b158-145d2dcd70e5","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '678b7386cc022a1b3e4017ebc365a5a41907c3e92095cf8c27aee6f6372ef285');
INSERT INTO public.events VALUES (61, 1798191958711078, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"16c76b2b-cb4f-4697-bf70-dcc675af9a56","status":"pending","memory_version":1,"source":"explicit"}', NULL, NULL, 'a9b0afbec5e6b2baccb2f5d8b60f1893389944744348579972a5093719e77da7');
INSERT INTO public.events VALUES (62, 1798191958711078, 'memory_conflict', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"conflict_id":"01a2ac97-cab7-7564-b0ef-764f29695a65","memory_id":"16c76b2b-cb4f-4697-bf70-dcc675af9a56","old_memory_id":"2bc7d982-5bb1-4974-b158-145d2dcd70e5"}', NULL, NULL, 'a95f48d991663420d8af9a4f93dbfaf5acf6d658e60d1895f22d9153034841b9');
INSERT INTO public.events VALUES (63, 1798191958798292, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"8d2b4335-aec7-4f49-869c-ee2f4cdc7d6f","status":"pending","memory_version":1,"source":"inferred"}', NULL, NULL, '11a3f00c42bec34f4241ae16d95a361132ca1f62fe3a8b7aa867a622ea86ea48');
INSERT INTO public.events VALUES (64, 1798191958874293, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"5a0c27ce-cf44-4eda-8117-dd2386cbd26e","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '1c8422a5d8f6ae5d1b50b91180c40e0e43cae955981d4de740cb7cbb60259727');
INSERT INTO public.events VALUES (65, 1798191958968076, 'memory_forget', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"5a0c27ce-cf44-4eda-8117-dd2386cbd26e","status":"deleted","memory_version":2,"changed":["claim_key","content","deleted_by"]}', NULL, NULL, '3974040f54dd4fcfd115f1e4829353f42860a3d200e923e3b9a873e4bac925df');
INSERT INTO public.events VALUES (66, 1798191959079178, 'memory_recall', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2ac97-cc27-7deb-9cb4-cee1084fb7dd","selected":1}', NULL, NULL, '35aec3ebec89f16df00a94e4d88e87e45bc06bab82e1161ebe48dfda14aa0db7');
INSERT INTO public.events VALUES (67, 1798191959255357, 'memory_feedback', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2ac97-cc27-7deb-9cb4-cee1084fb7dd","helpful":false}', NULL, NULL, 'f42478d8c846dc2366914efbfe226d6e8bb74542052cfa8bdb181bc906185ee5');
INSERT INTO public.events VALUES (68, 1798191959255357, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"2e303445-588d-44df-9663-d4d4ef36e3b6","status":"pending","memory_version":1,"source":"feedback"}', NULL, NULL, '835a7d04e2ec46174dd63f94e1217106b05b3dc176c453223c22a2d621c737cf');
INSERT INTO public.events VALUES (69, 1798191959372547, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-cd4c-7086-979f-e378be0b8495', '01a2ac97-cd4c-7086-979f-e378be0b8495', NULL, 'open', 1, NULL, NULL, NULL, '3e03313255e8a90e5c32c64db02165ff8a699c5d04492708e8a44cf0d924080b');
INSERT INTO public.events VALUES (70, 1798191959446099, 'observation_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"count":1}', NULL, NULL, '3f4431491e1a1bfb8b3abffabf9aaf3abd9bbd856e57091ae8c160701c58cdda');
INSERT INTO public.events VALUES (71, 1798191959577702, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"3d6c82f00f35","member":"owner"}', NULL, NULL, 'c4e7254b02202947633cf4a5060a8b32a212becc83c8759247d710335ae994b2');


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: handoff_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoff_terms VALUES (20, '{planner,＾hangar,＾zeppelinexpir,＾price,zeppelinexpir,price,＾expir,expir,hangar}');
INSERT INTO public.handoff_terms VALUES (22, '{planner,larg,tear,million,100,＾open,price,use,site,md,plan,canva,庫,＾price,plans／hangar．md,gross,two,＾zeppelinopen,＠ae7f36d4cdbb01dd,stay,5,＠08604f2e8e2ab5a4,under,nest,🎈,level,steel,＠2460d1bc1cf494a8,hangar,hangar．md,納庫,second,格納,＾hangar,ring,insur,格,zeppelinopen,agre,builder,納,line,open,quot}');
INSERT INTO public.handoff_terms VALUES (23, '{planner,＾hangar,＾price,price,＾draft,＾zeppelindraft,draft,zeppelindraft,hangar}');
INSERT INTO public.handoff_terms VALUES (24, '{privat,planner,zeppelinpriv,＾privat,＾hangar,＾zeppelinpriv,＾price,price,hangar}');
INSERT INTO public.handoff_terms VALUES (26, '{planner,zeppelinaccept,＾hangar,＾price,price,accept,＾accept,＾zeppelinaccept,hangar}');
INSERT INTO public.handoff_terms VALUES (25, '{again,tri,planner,translat,cannot,deliveri,＾hangar,＾price,fail,price,remot,＾remot,＾zeppelinremot,reach,zeppelinremot,hangar}');
INSERT INTO public.handoff_terms VALUES (28, '{currenc,planner,＾hangar,＾zeppelinwait,＾price,price,＾wait,zeppelinwait,hangar,wait}');
INSERT INTO public.handoff_terms VALUES (32, '{4,planner,million,price,complet,plan,plan．bin,＾zeppelincomplet,＾price,two,＾complet,halfway,forti,metr,zeppelincomplet,hangar,bin,＾hangar,tall,quot}');
INSERT INTO public.handoff_terms VALUES (34, '{planner,zeppelinfail,＾hangar,＾fail,build,＾price,fail,price,＾zeppelinfail,nobodi,hangar}');
INSERT INTO public.handoff_terms VALUES (44, '{planner,＾hangar,declin,＾price,builder,price,＾zeppelindeclin,field,＾declin,zeppelindeclin,hangar}');
INSERT INTO public.handoff_terms VALUES (46, '{longer,＾zeppelincancel,planner,＾hangar,＾price,＾cancel,price,zeppelincancel,cancel,need,hangar}');
INSERT INTO public.handoff_terms VALUES (48, '{door,＾zeppelinsupersed,planner,＾supersed,zeppelinsupersed,＾hangar,keep,＾price,price,hangar,supersed}');
INSERT INTO public.handoff_terms VALUES (50, '{01a2ac97－c288－716c－a22b－d32f75f2761e,planner,successor,＾hangar,d32f75f2761e,handoff,＾successor,price,zeppelinsuccessor,716c,01a2ac97,＾price,＾zeppelinsuccessor,c288,01a2ac9,d32f75f,a22b,hangar}');
INSERT INTO public.handoff_terms VALUES (51, '{paint,zeppelindeleg,planner,＾hangar,＾zeppelindeleg,＾paint,hangar}');
INSERT INTO public.handoff_terms VALUES (69, '{planner,fit,gondola,37a26e3,＾out,37a26e3f－74ff－4839－ae45－b76cbffb1607,out,37a26e3f,ae45,b76cbff,＾fit,＾zeppelincit,zeppelincit,＾gondola,74ff,memori,4839,b76cbffb1607}');


--
-- Data for Name: handoffs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoffs VALUES (20, '01a2ac95-e9bb-769b-90bd-310e763e877d', '4AY2-7VKA', 'team', '01a2ac95-e9bb-7422-ba22-ce9857d82ee1', NULL, '01a2ac95-e9bb-769b-90bd-310e763e877d', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinexpired hangar', 'expired', 'expired', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'expired', true, false, 0, 1798191895569925, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 21, 1798191835579437, 1798191955765980, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (22, '01a2ac97-bf35-74f0-80e1-57cc51eda738', 'HW9Z-XS4H', 'team', '01a2ac97-bf35-7811-8187-7a0ab7c321cd', NULL, '01a2ac97-bf35-74f0-80e1-57cc51eda738', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, '157bf342658393dbff3bdb74e3bc3c88', '9d93e0cd56d04176d867c63fe4cd5908', 1, 'Price the zeppelinopen hangar', 'open', 'open', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 44, 'open', true, false, 0, NULL, 1798796755765980, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 22, 1798191955765980, 1798191955765980, NULL, false, NULL, 1798191955765980, NULL, NULL);
INSERT INTO public.handoffs VALUES (23, '01a2ac97-bfa6-7c60-bbdc-a9be692c2dd3', 'W3MN-JS1K', 'team', '01a2ac97-bfa6-72dd-839a-19a9c5f0e228', NULL, '01a2ac97-bfa6-7c60-bbdc-a9be692c2dd3', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'auto', NULL, NULL, NULL, 1, 'Price the zeppelindraft hangar', 'draft', 'draft', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'draft', false, false, 0, NULL, 1798451155878523, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 23, 1798191955878523, 1798191955878523, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (24, '01a2ac97-bfef-710c-bd57-e50650444692', 'Q4ZS-3CM4', 'team', '01a2ac97-bfef-733c-a906-d776ad62c5dc', NULL, '01a2ac97-bfef-710c-bd57-e50650444692', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinprivate hangar', 'private', 'private', 'active', NULL, NULL, NULL, NULL, 'private', NULL, 9, 'open', true, false, 0, NULL, 1798796755951117, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 24, 1798191955951117, 1798191955951117, NULL, false, NULL, 1798191955951117, NULL, NULL);
INSERT INTO public.handoffs VALUES (26, '01a2ac97-c076-7423-ae8f-f88a16d28d6b', 'AQNB-FCDV', 'team', '01a2ac97-c076-7829-be7e-4b58ce227e94', NULL, '01a2ac97-c076-7423-ae8f-f88a16d28d6b', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinaccepted hangar', 'accepted', 'accepted', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'accepted', true, false, 0, NULL, 1798199156164739, 'ben', 'builder', 'builder', NULL, NULL, 'dc9f7288dabca594', 7200000000, 27, 1798191956086881, 1798191956164739, NULL, false, NULL, NULL, 1798191956164739, 'b2cac2990045e307');
INSERT INTO public.handoffs VALUES (25, '01a2ac97-c030-7361-be24-021215985504', '1CY4-2TG6', 'team', '01a2ac97-c030-7f57-8b04-a706f687fe9b', NULL, '01a2ac97-c030-7361-be24-021215985504', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinremote hangar', 'remote', 'remote', 'active', 'translator', 'translator', NULL, NULL, 'project', NULL, 16, 'open', true, false, 0, NULL, 1798796756559490, NULL, NULL, NULL, NULL, NULL, NULL, 60000000, 31, 1798191956016784, 1798191956559490, NULL, false, NULL, 1798191956559490, NULL, NULL);
INSERT INTO public.handoffs VALUES (28, '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', 'AQV1-3FAD', 'team', '01a2ac97-c1c2-7fb2-891f-00c281a4be95', NULL, '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinwaiting hangar', 'waiting', 'waiting', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 10, 'waiting', true, false, 0, NULL, 1798796756873574, 'ben', 'builder', 'builder', NULL, NULL, 'e531adb4600fc181', 7200000000, 36, 1798191956418228, 1798191956873574, NULL, false, NULL, 1798191956873574, 1798191956486437, '41343d2574029b1f');
INSERT INTO public.handoffs VALUES (46, '01a2ac97-c679-7115-b798-ca5fe02527b5', '4FP7-65WM', 'team', '01a2ac97-c679-7850-b2ce-c3c4c5a7e720', NULL, '01a2ac97-c679-7115-b798-ca5fe02527b5', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelincancelled hangar', 'cancelled', 'cancelled', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 47, 1798191957625873, 1798191957677390, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (32, '01a2ac97-c288-716c-a22b-d32f75f2761e', 'X8X7-4ETA', 'team', '01a2ac97-c288-7b8d-832a-ca7b388840a3', NULL, '01a2ac97-c288-716c-a22b-d32f75f2761e', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 2, 'Price the zeppelincompleted hangar', 'completed', 'completed', 'complete', NULL, NULL, NULL, NULL, 'project', NULL, 20, 'completed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '2aa3e8f29a696930', 7200000000, 42, 1798191956616298, 1798191957300972, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (34, '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', 'P7PN-2J0F', 'team', '01a2ac97-c30a-7f94-a1e3-2b572db7445e', NULL, '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinfailed hangar', 'failed', 'failed', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'failed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '0e464e18617b0201', 7200000000, 43, 1798191956746755, 1798191957425337, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (44, '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', 'CBA2-GS4F', 'team', '01a2ac97-c60e-7754-8242-cdbba27f80c2', NULL, '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelindeclined hangar', 'declined', 'declined', 'active', 'builder', 'builder', NULL, NULL, 'project', NULL, 11, 'declined', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 45, 1798191957518288, 1798191957553828, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (48, '01a2ac97-c704-7e65-b423-1cedc6d3b962', '6JXG-1H7K', 'team', '01a2ac97-c704-7e7e-88ca-084c4b7066c1', NULL, '01a2ac97-c704-7e65-b423-1cedc6d3b962', NULL, '01a2ac97-c75c-7af8-bd96-33c230d6f711', NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinsuperseded hangar', 'superseded', 'superseded', 'superseded', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'superseded', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 1798191957764300, 1798191957852498, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (50, '01a2ac97-c75c-7af8-bd96-33c230d6f711', '3B1H-TJ7M', 'team', '01a2ac97-c704-7e7e-88ca-084c4b7066c1', NULL, '01a2ac97-c704-7e65-b423-1cedc6d3b962', '01a2ac97-c704-7e65-b423-1cedc6d3b962', NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinsuccessor hangar', 'successor', 'successor', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1798796757852498, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 50, 1798191957852498, 1798191957852498, NULL, false, NULL, 1798191957852498, NULL, NULL);
INSERT INTO public.handoffs VALUES (51, '01a2ac97-c838-7f73-9e79-0ad434c20023', '7N6X-X7GE', 'team', '01a2ac97-c838-70a7-803a-5186441f39c8', NULL, '01a2ac97-c838-7f73-9e79-0ad434c20023', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'a2a', 'explicit', NULL, 'a3e551ea4ed90c17408cdcc02496f59c', '68255f10ce4a310db01b61ec04ff9ec9', 1, 'Paint the zeppelindelegated hangar', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'open', true, false, 0, NULL, 1798796758072559, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 51, 1798191958072559, 1798191958072559, NULL, false, NULL, 1798191958072559, NULL, NULL);
INSERT INTO public.handoffs VALUES (56, '01a2ac97-c924-7f2a-b726-5a75182a23fc', 'GKZ7-SSY3', 'team', '', NULL, '01a2ac97-c924-7f2a-b726-5a75182a23fc', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, '', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 5, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 57, 1798191958308913, 1798191958370762, 1798191958370762, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (69, '01a2ac97-cd4c-7086-979f-e378be0b8495', 'Y6B4-VRXN', 'team', '01a2ac97-cd4c-7d86-8f4a-0aff49b41d32', NULL, '01a2ac97-cd4c-7086-979f-e378be0b8495', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Fit out the zeppelinciting gondola', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1798796759372547, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 69, 1798191959372547, 1798191959372547, NULL, false, NULL, 1798191959372547, NULL, NULL);


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES ('store', '/Rdq884k4vgdronFNP2i3KNbwEFZsB85Z4SxxjMTiunDd/cy7XWgs5JaifT1G3ra/ji9/LcNq+9phm7Z');


--
-- Data for Name: links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.links VALUES ('ee63863923e9ee01', 53, 'ee63863923e9ee01ec86a0f9446828b9a528913bd43a53c6771f13b9155558b5', 1798191958149669, 1798278358149669, 'ana', 'team', '01a2ac97-bf35-74f0-80e1-57cc51eda738', '01a2ac97-bf35-74f0-80e1-57cc51eda738', 1, NULL, NULL);


--
-- Data for Name: log_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.log_head VALUES (1, 71, 1798191959577702, 'c4e7254b02202947633cf4a5060a8b32a212becc83c8759247d710335ae994b2');


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES ('owner', 'team', 'admin', 1798191834693204, 'admin', NULL);
INSERT INTO public.members VALUES ('ana', 'team', 'admin', 1798191834817252, 'admin', NULL);
INSERT INTO public.members VALUES ('ben', 'team', 'writer', 1798191834870606, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-f2e78354f657', 'team', 'writer', 1798191835372844, 'writer', NULL);


--
-- Data for Name: memories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memories VALUES (60, '2bc7d982-5bb1-4974-b158-145d2dcd70e5', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is red.', 'mast.colour', '3350006de0bdb598575384a5', '26ac6551ba9e6f382fde0fe93afce478c10c83be398f1721d3da8948900b84e8', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798191958594752, NULL, NULL, NULL, NULL, NULL, 1, 1798191958594752, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (61, '16c76b2b-cb4f-4697-bf70-dcc675af9a56', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is blue.', 'mast.colour', '3350006de0bdb598575384a5', 'ca3116caa776afae0bc06d0f1c4cd5f77da1c0b6a736cf9a6203813bae3cf403', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'pending', false, NULL, NULL, 1798191958711078, NULL, NULL, NULL, NULL, NULL, 1, 1798191958711078, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (63, '8d2b4335-aec7-4f49-869c-ee2f4cdc7d6f', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'inferred', 'fact', 'The winch squeaks in winter.', NULL, '2a60a1a5772c821c5286b3d9', 'e2b9a2f9265fa57b783d6134211e94c80b196ad9529bf0bff74bc83c16f00d10', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798191958798292, NULL, NULL, NULL, NULL, NULL, 1, 1798191958798292, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (64, '5a0c27ce-cf44-4eda-8117-dd2386cbd26e', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', '', NULL, NULL, 'e3c3e098cba973e922a14c3ff3c155fac8d733b06d37ef51427cac39bc28e2fb', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'deleted', false, NULL, NULL, 1798191958874293, 1798191958968076, NULL, NULL, NULL, 'ana', 2, 1798191958968076, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (59, '37a26e3f-74ff-4839-ae45-b76cbffb1607', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The gondola seats twelve.', NULL, '678308b353f47bee9fc4d5bc', '7f975059e47a92d39965ae3bb9c2c6bc92f9840e1e7c21c198916223070d91eb', '["cabin"]', '[{"ref":"handoff:01a2ac97-c288-716c-a22b-d32f75f2761e","kind":"file"}]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798191958474652, NULL, NULL, NULL, NULL, NULL, 1, 1798191958474652, 1798191959166338, 1, 0, 1);
INSERT INTO public.memories VALUES (68, '2e303445-588d-44df-9663-d4d4ef36e3b6', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'feedback', 'fact', 'The ballast is water.', NULL, '7a0c37db85c73b370e65cff9', '9bc168e79ef9cced92be2bd20f1664f1f5a2bb87eb5c375db19f1101fb87e594', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798191959255357, NULL, NULL, NULL, NULL, NULL, 1, 1798191959255357, NULL, 0, 0, 0);


--
-- Data for Name: memory_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_conflicts VALUES (62, '01a2ac97-cab7-7564-b0ef-764f29695a65', 'team', 'team', '2bc7d982-5bb1-4974-b158-145d2dcd70e5', '16c76b2b-cb4f-4697-bf70-dcc675af9a56', 'They give the same key different values.', NULL, 1798191958711078);


--
-- Data for Name: memory_corrections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_corrections VALUES (67, '01a2ac97-cc27-7deb-9cb4-cee1084fb7dd', 'ana', 'gondola', '2e303445-588d-44df-9663-d4d4ef36e3b6', NULL, '["37a26e3f-74ff-4839-ae45-b76cbffb1607"]');


--
-- Data for Name: memory_jobs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_spaces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_spaces VALUES ('team', 5, 19, 1798191958474652);


--
-- Data for Name: memory_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_terms VALUES (59, '{f25601db8fe607,9bd80c8d0c6bb5,dc7bb1ddbf99de,1c83241888ae47}');
INSERT INTO public.memory_terms VALUES (60, '{64adb268690e72,12d79717993e39,64adb268690e72,78dbccc700fcce,02e28d378f6920}');
INSERT INTO public.memory_terms VALUES (61, '{64adb268690e72,a49797db499bd9,64adb268690e72,78dbccc700fcce,02e28d378f6920}');
INSERT INTO public.memory_terms VALUES (63, '{a8c285f7ec3318,d37acb4f4a7c82,08f8f594c3c5ba}');
INSERT INTO public.memory_terms VALUES (68, '{9faeb5af7c6af7,6a6e4d7dd51bc7}');


--
-- Data for Name: memory_traces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_traces VALUES ('01a2ac97-cc27-7deb-9cb4-cee1084fb7dd', 'ana', 1, 'team', 'gondola', '[["37a26e3f-74ff-4839-ae45-b76cbffb1607","selected","It was among the best matches.",0.902]]', false, NULL, 1798191959079178, 1799401559079178);


--
-- Data for Name: memory_vectors; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_vocabulary; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_vocabulary VALUES (68211510342575623, 1);
INSERT INTO public.memory_vocabulary VALUES (43866169807760309, 1);
INSERT INTO public.memory_vocabulary VALUES (8025490401570375, 1);
INSERT INTO public.memory_vocabulary VALUES (62060498736093662, 1);
INSERT INTO public.memory_vocabulary VALUES (5303593516744249, 1);
INSERT INTO public.memory_vocabulary VALUES (46328574655437785, 1);
INSERT INTO public.memory_vocabulary VALUES (812046103832864, 2);
INSERT INTO public.memory_vocabulary VALUES (28338479438564978, 2);
INSERT INTO public.memory_vocabulary VALUES (34018669763820750, 2);
INSERT INTO public.memory_vocabulary VALUES (2525533460219322, 1);
INSERT INTO public.memory_vocabulary VALUES (59526233713179778, 1);
INSERT INTO public.memory_vocabulary VALUES (47501676733281048, 1);
INSERT INTO public.memory_vocabulary VALUES (29957626633984967, 1);
INSERT INTO public.memory_vocabulary VALUES (44946616653474551, 1);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES (31, '01a2ac97-c030-7361-be24-021215985504', '{"message_id":"01a2ac97-c24f-7c80-b421-9972a72f4c1d","parts":[{"text":"Delivery to translator failed. It cannot be reached. It will be tried again."}],"kind":"reason","side":"holder","subject":"remote-f2e78354f657","agent":"translator","created_at":"2026-12-25T09:45:56.559490Z"}');
INSERT INTO public.messages VALUES (36, '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', '{"message_id":"01a2ac97-c389-718c-bac2-6e072e34f4c1","parts":[{"text":"In which currency?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:45:56.873574Z"}');
INSERT INTO public.messages VALUES (37, '01a2ac97-c288-716c-a22b-d32f75f2761e', '{"message_id":"01a2ac97-c3e0-766c-ac0e-3f1389976567","parts":[{"text":"How tall?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:45:56.960724Z"}');
INSERT INTO public.messages VALUES (38, '01a2ac97-c288-716c-a22b-d32f75f2761e', '{"message_id":"01a2ac97-c434-7907-836c-face68d58edd","parts":[{"text":"Forty metres"}],"kind":"answer","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:45:57.044570Z"}');
INSERT INTO public.messages VALUES (39, '01a2ac97-c288-716c-a22b-d32f75f2761e', '{"message_id":"01a2ac97-c465-7d89-802e-bcefa4912b7b","parts":[{"text":"Halfway there"}],"kind":"comment","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:45:57.093570Z"}');
INSERT INTO public.messages VALUES (43, '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', '{"message_id":"01a2ac97-c5b1-72e4-9c35-c1224c0d6815","parts":[{"text":"Nobody builds them"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:45:57.425337Z"}');
INSERT INTO public.messages VALUES (45, '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', '{"message_id":"01a2ac97-c631-793f-bcbf-4b126af936bb","parts":[{"text":"Not my field"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:45:57.553828Z"}');
INSERT INTO public.messages VALUES (47, '01a2ac97-c679-7115-b798-ca5fe02527b5', '{"message_id":"01a2ac97-c6ad-73b2-bee1-4a010baff758","parts":[{"text":"No longer needed"}],"kind":"reason","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:45:57.677390Z"}');
INSERT INTO public.messages VALUES (51, '01a2ac97-c838-7f73-9e79-0ad434c20023', '{"message_id":"m1","parts":[{"text":"Paint the zeppelindelegated hangar"}],"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:45:58.072559Z"}');


--
-- Data for Name: oauth_clients; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: oauth_codes; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: observations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observations VALUES ('ana', 'first', 'team', 'monday', 'planner', 1798191959426499, 70, 0, 1798796759446099, '{"observation_id":"first","session_id":"monday","agent":"planner","at":"2026-12-25T09:45:59.426499Z","kind":"prompt","text":"Oil the winch"}');


--
-- Data for Name: observed_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observed_sessions VALUES ('ana', 'team', 'monday', 'planner', NULL, 1798191959426499, 1798191959426499, NULL, 1798796759446099, true, 0, -1, false, NULL, NULL, NULL, NULL);


--
-- Data for Name: outside_ids; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.outside_ids VALUES ('6dd9780254754c8146f93efe6e9f5fc7', '01a2ac97-c030-7361-be24-021215985504', 1798191956559490, NULL);
INSERT INTO public.outside_ids VALUES ('c2bf4d4c6dc689cf48a66e536570c902', '01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', 1798191956873574, NULL);
INSERT INTO public.outside_ids VALUES ('3f93e14cd9ddc866978ffc29fbbf5885', '01a2ac97-c288-716c-a22b-d32f75f2761e', 1798191956960724, NULL);
INSERT INTO public.outside_ids VALUES ('19a67ee3cb9dccb641cb4ca8fb72777a', '01a2ac97-c288-716c-a22b-d32f75f2761e', 1798191957044570, NULL);
INSERT INTO public.outside_ids VALUES ('1b46ed5948fce9e20baa0edc79a33f4f', '01a2ac97-c288-716c-a22b-d32f75f2761e', 1798191957093570, NULL);
INSERT INTO public.outside_ids VALUES ('8199afe467cdcc31e49c35506b0fd052', '01a2ac97-c30a-7a8b-a07b-d9606c3a721f', 1798191957425337, NULL);
INSERT INTO public.outside_ids VALUES ('f4649873f4e28461f5c216e5cbe413cf', '01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', 1798191957553828, NULL);
INSERT INTO public.outside_ids VALUES ('32f3282fa1a5e4e085d32472f613c187', '01a2ac97-c679-7115-b798-ca5fe02527b5', 1798191957677390, NULL);
INSERT INTO public.outside_ids VALUES ('8f20f0da23850ac2a09b934d131e31e8', '01a2ac97-c838-7f73-9e79-0ad434c20023', 1798191958072559, NULL);


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.projects VALUES ('team', 'team', 'team', 1798191834693204);


--
-- Data for Name: repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.repositories VALUES ('root:1a2b', 'team', 16, 'ana');


--
-- Data for Name: rescues; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: subscriptions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.subscriptions VALUES ('3f4e7e51cbe12ff0', 52, 'push', 'team', '01a2ac97-c838-7f73-9e79-0ad434c20023', '01a2ac97-c838-7f73-9e79-0ad434c20023', '9f7f95ce523ed6f7bfb87c021433b36c', 'edBMe+TxnVE75Dh5jeP3rwwwMH3vSwWfkIXgN8dPP0fGRNGGfdpF/ZNZaNXPKaDLTin0QSgcqFLRR+BDUQ278+Uw2UMT+PvVyLoU9DM+BJJYtT+8K9oLDEAcKhP2t5jtmzAZVcXieew5bnzwY4Y/', '1bf4ddb4ff8dc96c', 'ana', '9e5e61bc4176', 1798191958100451, 'active', 51, 0, NULL, 0, NULL, NULL);
INSERT INTO public.subscriptions VALUES ('38a48dd7dca5a7a8', 19, 'webhook', 'team', NULL, NULL, NULL, 'zpnJkjVHwpbfTPU+g6hj3HH334MIzERI1Ec0zqKoUMqAKBoPyI7Joovc3PgD4OuStnXnAcj0MwQDN6Zp5WL9ukON7bNomNNpX12UiLs6oLmpXXse0oUp89eb06Yxb5C2SREvPXufUtHJuRr7JGGWB9jhcF6NlqD5bsInnXHczsSQib+8V14M84B9Sttvuc+pRqKt5IwgNiXeUV0JQn+5', '1bf4ddb4ff8dc96c', 'ana', '9e5e61bc4176', 1798191835453324, 'active', 19, 1798191964254311, NULL, 3, 1798191955836379, 'Could not connect: All connection attempts failed');


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tokens VALUES ('16481ea44598', 'b27cfe9fa63c0a74d9e35ad4875b9a4529a0a5bcef9ba341cf72749d5af06a34', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798191834562774, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('4016e214a506', 'd00624a716634fc261ec188874f0abc36accb9ca2736ad1d360a9b295bcb25cf', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798191834693204, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('9e5e61bc4176', 'bdd7cd127705e119675b8cb2b2c07ddcd3d0b669c4f7158aae737da0d67cad33', 'ana', 'planner', 'admin handoff:read handoff:write memory:read memory:write', 1798191834817252, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('71c3544b17e8', '4afdcc4dc39de31a54587e9813538ab2542f0a7a43b5c89509c2935ea9941607', 'ben', 'builder', 'handoff:read handoff:write memory:read memory:write', 1798191834870606, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('6c08ff7a13e8', '95ee477da17e973f5a5812c51249bb97955da99904ca916a9b41299dca1c1421', 'cy', NULL, 'handoff:read memory:read', 1798191834945499, NULL, 1798191834994448, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('3d6c82f00f35', 'acf1834fc10f99bfa076332a36062ed98ac98a7a509e2cc992e574ccc065c2b4', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798191959577702, NULL, NULL, 'api', NULL, NULL, NULL);


--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES ('team', 4478);


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.versions VALUES ('01a2ac95-e9bb-769b-90bd-310e763e877d', 1, 20, '{"goal":"Price the zeppelinexpired hangar","name":"expired"}');
INSERT INTO public.versions VALUES ('01a2ac97-bf35-74f0-80e1-57cc51eda738', 1, 22, '{"goal":"Price the zeppelinopen hangar","name":"open","done_when":"Two quotes agree","summary":"Größe: 格納庫 🎈, ''quoted'', 100% \\ and\na second line","next_steps":["Ring the builder"],"constraints":["Stay under 5 million"],"facts":[{"text":"The site is level"}],"decisions":[{"text":"Use steel"}],"rejected":[{"text":"Canvas tears"}],"open_questions":["Who insures it?"],"changed_files":[{"path":"plans/hangar.md"}],"extra":{"large":1152921504606846976,"nested":[null,1.5]}}');
INSERT INTO public.versions VALUES ('01a2ac97-bfa6-7c60-bbdc-a9be692c2dd3', 1, 23, '{"goal":"Price the zeppelindraft hangar","name":"draft"}');
INSERT INTO public.versions VALUES ('01a2ac97-bfef-710c-bd57-e50650444692', 1, 24, '{"goal":"Price the zeppelinprivate hangar","name":"private","visibility":"private"}');
INSERT INTO public.versions VALUES ('01a2ac97-c030-7361-be24-021215985504', 1, 25, '{"goal":"Price the zeppelinremote hangar","name":"remote","target_agent":"translator"}');
INSERT INTO public.versions VALUES ('01a2ac97-c076-7423-ae8f-f88a16d28d6b', 1, 26, '{"goal":"Price the zeppelinaccepted hangar","name":"accepted"}');
INSERT INTO public.versions VALUES ('01a2ac97-c1c2-79f9-a191-2fc5ef0e3626', 1, 28, '{"goal":"Price the zeppelinwaiting hangar","name":"waiting"}');
INSERT INTO public.versions VALUES ('01a2ac97-c288-716c-a22b-d32f75f2761e', 1, 32, '{"goal":"Price the zeppelincompleted hangar","name":"completed"}');
INSERT INTO public.versions VALUES ('01a2ac97-c30a-7a8b-a07b-d9606c3a721f', 1, 34, '{"goal":"Price the zeppelinfailed hangar","name":"failed"}');
INSERT INTO public.versions VALUES ('01a2ac97-c288-716c-a22b-d32f75f2761e', 2, 40, '{"goal":"Price the zeppelincompleted hangar","name":"completed","summary":"Two quotes are in"}');
INSERT INTO public.versions VALUES ('01a2ac97-c60e-7952-a9e6-a1fdecff8e5d', 1, 44, '{"goal":"Price the zeppelindeclined hangar","name":"declined","target_agent":"builder"}');
INSERT INTO public.versions VALUES ('01a2ac97-c679-7115-b798-ca5fe02527b5', 1, 46, '{"goal":"Price the zeppelincancelled hangar","name":"cancelled"}');
INSERT INTO public.versions VALUES ('01a2ac97-c704-7e65-b423-1cedc6d3b962', 1, 48, '{"goal":"Price the zeppelinsuperseded hangar","name":"superseded","constraints":["Keep the doors"]}');
INSERT INTO public.versions VALUES ('01a2ac97-c75c-7af8-bd96-33c230d6f711', 1, 50, '{"goal":"Price the zeppelinsuccessor hangar","name":"successor","citations":[{"ref":"handoff:01a2ac97-c288-716c-a22b-d32f75f2761e"}]}');
INSERT INTO public.versions VALUES ('01a2ac97-c838-7f73-9e79-0ad434c20023', 1, 51, '{"goal":"Paint the zeppelindelegated hangar","summary":"Paint the zeppelindelegated hangar"}');
INSERT INTO public.versions VALUES ('01a2ac97-cd4c-7086-979f-e378be0b8495', 1, 69, '{"goal":"Fit out the zeppelinciting gondola","citations":[{"ref":"memory:37a26e3f-74ff-4839-ae45-b76cbffb1607"}]}');
ALTER TABLE ONLY public.admissions
    ADD CONSTRAINT admissions_pkey PRIMARY KEY (kind, key, project_id);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (project_id, key);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (seq, "position");
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (last_seq);
ALTER TABLE ONLY public.citations
    ADD CONSTRAINT citations_pkey PRIMARY KEY (handoff_id, kind, record_id);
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
ALTER TABLE ONLY public.memory_traces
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
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (project_id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (handoff_id, version);
CREATE INDEX agents_remote ON public.agents USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX deliveries_by_agent ON public.deliveries USING btree (subject);
CREATE INDEX deliveries_by_due_time ON public.deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX events_by_chain ON public.events USING btree (chain_id, seq) WHERE (chain_id IS NOT NULL);
CREATE INDEX events_by_project ON public.events USING btree (project_id, seq) WHERE (project_id IS NOT NULL);
CREATE INDEX events_by_taker ON public.events USING btree (agent, seq) WHERE ((action)::text = 'resume'::text);
CREATE INDEX events_by_trace ON public.events USING btree (trace_id) WHERE ((trace_id IS NOT NULL) AND (to_state IS NOT NULL));
CREATE INDEX handoff_terms_by_term ON public.handoff_terms USING gin (terms);
CREATE INDEX handoffs_by_chain ON public.handoffs USING btree (chain_id, seq);
CREATE INDEX handoffs_by_change ON public.handoffs USING btree (project_id, changed_seq);
CREATE INDEX handoffs_by_create_key ON public.handoffs USING btree (create_key) WHERE (create_key IS NOT NULL);
CREATE INDEX handoffs_by_due_time ON public.handoffs USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX handoffs_by_name ON public.handoffs USING btree (name_key) WHERE (name_key IS NOT NULL);
CREATE INDEX handoffs_by_original ON public.handoffs USING btree (retry_of_id) WHERE (retry_of_id IS NOT NULL);
CREATE INDEX handoffs_by_state ON public.handoffs USING btree (project_id, state, changed_seq);
CREATE INDEX handoffs_by_target ON public.handoffs USING btree (target_key, state, seq) WHERE (target_key IS NOT NULL);
CREATE INDEX handoffs_by_thread ON public.handoffs USING btree (thread_id);
CREATE INDEX handoffs_lapsed ON public.handoffs USING btree (project_id, state, changed_seq) WHERE (((state)::text = 'open'::text) AND (holder IS NOT NULL));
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
CREATE INDEX memory_traces_by_due_time ON public.memory_traces USING btree (due_at);
CREATE INDEX memory_traces_by_subject ON public.memory_traces USING btree (subject, number);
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
