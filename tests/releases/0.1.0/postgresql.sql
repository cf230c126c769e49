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
    cites boolean NOT NULL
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
    kind character varying NOT NULL,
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
INSERT INTO public.admissions VALUES ('email', 'dee@example.com', 'team', 'reader', 1798212798107903);
INSERT INTO public.admissions VALUES ('group', 'corp:pilots', 'team', 'writer', 1798212798169860);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agents VALUES ('team', 'planner', 'planner', NULL, NULL, 1798212797718399, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'translator', 'translator', NULL, NULL, 1798212798326598, NULL, NULL, 'remote-ddd7278b11b7', 'http://127.0.0.1:40253/agent', 's2m5N+PUwzhrnhvH7Q63gbWQMh1YrSNbe6PMnBoBMz1aEdlf73rITl0QBYR0SeYa7/0kT7wxVZDt/DsFPI9E1Ujw9WjRiW+z', NULL, 1798212949430611, 'It cannot be reached.');
INSERT INTO public.agents VALUES ('team', 'builder', 'builder', NULL, NULL, 1798212797737274, 1798212919471857, NULL, NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0001');


--
-- Data for Name: artifacts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifacts VALUES (41, 0, '01a2add7-a199-7bb7-a5af-2e773c297a65', '{"artifact_id":"01a2add7-a424-7538-b4ca-831305cc3164","name":"quote","parts":[{"text":"4 million"},{"data":{"a":1}},{"raw":"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0+P0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6e3x9fn+AgYKDhIWGh4iJiouMjY6PkJGSk5SVlpeYmZqbnJ2en6ChoqOkpaanqKmqq6ytrq+wsbKztLW2t7i5uru8vb6/wMHCw8TFxsfIycrLzM3Oz9DR0tPU1dbX2Nna29zd3t/g4eLj5OXm5+jp6uvs7e7v8PHy8/T19vf4+fr7/P3+/w==","filename":"plan.bin"}]}');
INSERT INTO public.artifacts VALUES (42, 0, '01a2add7-a199-7bb7-a5af-2e773c297a65', '{"artifact_id":"result","name":"result","parts":[{"text":"4 million"}]}');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: citations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.citations VALUES ('01a2add7-a622-7cab-91c4-e7e6b0679cbf', 'handoff', '01a2add7-a199-7bb7-a5af-2e773c297a65', true);
INSERT INTO public.citations VALUES ('01a2add7-ac25-7f50-9659-6099480134c5', 'memory', 'b81c1ad9-e7ec-4768-befd-50da1d795019', true);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES ('01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 'remote-ddd7278b11b7', NULL, '1MKTG69360QhhFz59vf8eGwVRtVvEb/iqRIDwSMDTjvXSamQv44VSCqsQrG6IaszCe+Z9eOi0AQN1BBNtPSicb3DJ1TtGk9xA+evPaCk1DpT/dwZhf75rOi7DmMWdQFuwfmgLZ0ackmgWmav+0dQf8BOY5CMhwIb8yyKQLu8q3FMLYvvUmkAkmwOmPNbBy7+sfCVg8YuS0Kv4gLKjdgcziUJAeeyrpVnmpXxj3Bcr12Kxcom+cNW70s0FFky9O+IGe6kcCweW1O2YGAuj74Z4BvxZaDEUW6QT9XGfvAQqDLFzD/q', 2, 1798212922688376);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798212797501478, 'token_create', 'owner', NULL, 'cli', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"adeb9086de68","member":"owner"}', NULL, NULL, '40baed4ea849073025c4561c2fa77f3b0c8e22c305db093f2b62a8b73fe0987e');
INSERT INTO public.events VALUES (2, 1798212797610925, 'project_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"kind":"team"}', NULL, NULL, '043944f1342e1543d50010b9bf126edc695a9355ee300bbc85e71a9b903c988b');
INSERT INTO public.events VALUES (3, 1798212797610925, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"owner","role":"admin"}', NULL, NULL, 'e9b60f6d46eef4cf8558a0c741c4b05c2435b9fb4d71f1cff5b16c073dc19a51');
INSERT INTO public.events VALUES (4, 1798212797610925, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"415daf256284","member":"owner"}', NULL, NULL, '08ff4a83c24aee55ac0798fcfcf07935d5bbef3d4edf1fb6a6dc7ec951b7a240');
INSERT INTO public.events VALUES (5, 1798212797718399, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ana","role":"admin"}', NULL, NULL, '3a4db2c6b6aa1257e5825bb5545e0f2a0263cfcdc4abcc0af369fa75212b653d');
INSERT INTO public.events VALUES (6, 1798212797718399, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"1f02f16b2857","member":"ana"}', NULL, NULL, 'c35ef4f767ea6024f38bd52c3b9094c7ec776a7e4645731ad91b80002d649187');
INSERT INTO public.events VALUES (7, 1798212797737274, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ben","role":"writer"}', NULL, NULL, '4de7c39ef1fb7f8a34a7dc52f761e5652e05e9fce4ea4498932ef45aefddb6c7');
INSERT INTO public.events VALUES (8, 1798212797737274, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"92fe381a6b5d","member":"ben"}', NULL, NULL, 'c908e405b75cbe6cec747d0fafd266057aabf7036896460dc1a78f29977d06ea');
INSERT INTO public.events VALUES (9, 1798212797871653, 'member_set', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy","role":"reader"}', NULL, NULL, '843562aa3f81f94e511965abaa4387e0271a18471af91eb28706400b8fe1bc82');
INSERT INTO public.events VALUES (10, 1798212797871653, 'token_create', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"420f157d25b5","member":"cy"}', NULL, NULL, '54996cb4ca35cddf4bf3983ad500b6248559be57687895b9ed9d684b93f5a218');
INSERT INTO public.events VALUES (11, 1798212797904332, 'token_revoke', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"420f157d25b5","member":"cy"}', NULL, NULL, '6640542a7949f3b8716d1bad1e1d701b589cf73d30c2fc2703c825d8b0f9382b');
INSERT INTO public.events VALUES (12, 1798212797981559, 'member_remove', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'd29bc4c5ba7fd1b62aa18e579a72fa54c03eb2593a2449b252cdbfdc029644d4');
INSERT INTO public.events VALUES (13, 1798212797981559, 'person_remove', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'fdbda1474e7e8f227156b45452e026bc41770d808540a7a6f9e95e0317f133be');
INSERT INTO public.events VALUES (14, 1798212798107903, 'invitation_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"email":"dee@example.com","role":"reader"}', NULL, NULL, '57a7d5b14869e349f9c5621b66ec29be35dd33646e274b24f76c2d9154bad4f9');
INSERT INTO public.events VALUES (15, 1798212798169860, 'group_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"group":"corp:pilots","role":"writer"}', NULL, NULL, '13f634dd1bb7bd949d0f87ca6a8b44373960eb59e20fea21128fdc2962af67cc');
INSERT INTO public.events VALUES (16, 1798212798248930, 'project_link', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'fec6165722d742e16f62b78eac4458f14ca2fd9ce58616fcd774ea2a89d264eb');
INSERT INTO public.events VALUES (17, 1798212798326598, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-ddd7278b11b7","role":"writer"}', NULL, NULL, '1c57a6656ccc74012e6608e7ba8a482c441a418c53bb5fcd35340a8f2a84bb2d');
INSERT INTO public.events VALUES (18, 1798212798326598, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"translator","member":"remote-ddd7278b11b7"}', NULL, NULL, '61e237779092bfa2ee5b8853c30602e63bc98e1d76745e4149229a319e25909a');
INSERT INTO public.events VALUES (19, 1798212798463559, 'webhook_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"subscription_id":"522a0fecac59ea4a"}', NULL, NULL, '44d1c398ec961bf6de50edaca5e1fc3b8ea3388954e11b83e6516377a2b8852c');
INSERT INTO public.events VALUES (20, 1798212798582764, 'create', 'ana', 'planner', 'http', 'team', '01a2add5-c876-7def-ae35-ac40d38b8bd7', '01a2add5-c876-7def-ae35-ac40d38b8bd7', NULL, 'open', 1, NULL, NULL, NULL, 'ee11019c99f8c6e193da00bfa389e6f7421ffeaba0408ed55860bacb66c73eb9');
INSERT INTO public.events VALUES (21, 1798212918783652, 'expire', NULL, NULL, NULL, 'team', '01a2add5-c876-7def-ae35-ac40d38b8bd7', '01a2add5-c876-7def-ae35-ac40d38b8bd7', 'open', 'expired', 1, NULL, NULL, NULL, 'f37161ab744b7704333d0e1effc309ea8b599a2a58a5a2691d788f5d8ec703a0');
INSERT INTO public.events VALUES (22, 1798212918783652, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', NULL, 'open', 1, NULL, NULL, NULL, 'cb823eddfd0f762e02385b57e2174a0d2d7b2584297e72a18a9f19fad800bbb4');
INSERT INTO public.events VALUES (23, 1798212918924910, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-9e8c-76c4-95f7-9abcf0a9930f', '01a2add7-9e8c-76c4-95f7-9abcf0a9930f', NULL, 'draft', 1, NULL, NULL, NULL, '37460211fff92d6046604b4ecaabf602f328b393002ddbeaad0028d20073524e');
INSERT INTO public.events VALUES (24, 1798212918997055, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-9ed5-7c51-a214-dc179e03ada2', '01a2add7-9ed5-7c51-a214-dc179e03ada2', NULL, 'open', 1, NULL, NULL, NULL, 'fb15be4bfbd7be2362f86754b1ce9dc6dfe840b281acd1ff944e6c08e108aeee');
INSERT INTO public.events VALUES (25, 1798212919080281, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', NULL, 'open', 1, NULL, NULL, NULL, 'd53053e5cbfe33fa4b69167c4700baea3901d3240c38bbdff6b1ecedd85e3281');
INSERT INTO public.events VALUES (26, 1798212919316854, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a014-7af8-89d8-39d9aa802d04', '01a2add7-a014-7af8-89d8-39d9aa802d04', NULL, 'open', 1, NULL, NULL, NULL, 'ea835c0e7369998455d399e0fb88a78b5000f19697cce10ebc6ea51ae3bb17d9');
INSERT INTO public.events VALUES (27, 1798212919471857, 'resume', 'ben', 'builder', 'http', 'team', '01a2add7-a014-7af8-89d8-39d9aa802d04', '01a2add7-a014-7af8-89d8-39d9aa802d04', 'open', 'accepted', 1, NULL, NULL, NULL, '9722ead025cff4a7b828296dec3c29b515af8d87ed6b351b947981596e048e14');
INSERT INTO public.events VALUES (28, 1798212919561673, 'resume', 'remote-ddd7278b11b7', 'translator', 'delivery', 'team', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 'open', 'accepted', 1, NULL, NULL, NULL, 'dfba644198a2c76313876b36462c4a83db27d97ea4b47427b670454f91e8fb64');
INSERT INTO public.events VALUES (29, 1798212919561673, 'release', 'remote-ddd7278b11b7', 'translator', 'delivery', 'team', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 'accepted', 'open', 1, NULL, NULL, NULL, 'd5315636b5836d03fbd31b274a0989dc12ea86543e444fa207941528242a1f85');
INSERT INTO public.events VALUES (30, 1798212919614620, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a13e-7e4e-8680-b921a5080199', '01a2add7-a13e-7e4e-8680-b921a5080199', NULL, 'open', 1, NULL, NULL, NULL, 'bf2537aa78feee12dfdfd5b2f034e945fcbf6f467c0eff82f73c701b05c11c2e');
INSERT INTO public.events VALUES (31, 1798212919652570, 'resume', 'ben', 'builder', 'http', 'team', '01a2add7-a13e-7e4e-8680-b921a5080199', '01a2add7-a13e-7e4e-8680-b921a5080199', 'open', 'accepted', 1, NULL, NULL, NULL, 'aedd95ef64e7d11034b2ca6959961b83d1658bf8f8a7bf4f6dc1188e5bfc447a');
INSERT INTO public.events VALUES (32, 1798212919705777, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', NULL, 'open', 1, NULL, NULL, NULL, '961352e705fa7211ecf6b74daeb4b1aa56d45e265e08412fc08ce85542af7118');
INSERT INTO public.events VALUES (33, 1798212919753080, 'resume', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'open', 'accepted', 1, NULL, NULL, NULL, 'e9f2edbb7c64720739aaa07fdad9bcc1a4ef19e6000f3de9503ffacaee721094');
INSERT INTO public.events VALUES (34, 1798212919817452, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a209-760b-b17e-11d10fccb478', '01a2add7-a209-760b-b17e-11d10fccb478', NULL, 'open', 1, NULL, NULL, NULL, '3bb18e884c882403dc7921b3d5289534fce42dd22a99c4fd245d90553f9e0bb6');
INSERT INTO public.events VALUES (35, 1798212919853037, 'resume', 'ben', 'builder', 'http', 'team', '01a2add7-a209-760b-b17e-11d10fccb478', '01a2add7-a209-760b-b17e-11d10fccb478', 'open', 'accepted', 1, NULL, NULL, NULL, 'a4a27efcc1980837769579c9fbb567d0d411cf5a93e7ef4e9e5f85a991c1fcd8');
INSERT INTO public.events VALUES (36, 1798212919909995, 'ask', 'ben', 'builder', 'http', 'team', '01a2add7-a13e-7e4e-8680-b921a5080199', '01a2add7-a13e-7e4e-8680-b921a5080199', 'accepted', 'waiting', 1, NULL, NULL, NULL, '7aac010bd2dbd9bfab3d0a901ea136d30d94281d04c2eef908a1ef76db10c3c6');
INSERT INTO public.events VALUES (37, 1798212919986088, 'ask', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'f69ff4f1bd859e2fcb80b74a67174df7b3e7e4592c8e92a32cbe30c254cc26bd');
INSERT INTO public.events VALUES (38, 1798212920062466, 'answer', 'ana', 'planner', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'waiting', 'accepted', 1, NULL, NULL, NULL, 'fe1042e7452a5c4bfa8f0ec085ad5073339c1942bb65eb556c8ae57e00882b08');
INSERT INTO public.events VALUES (39, 1798212920116627, 'comment', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'accepted', 'accepted', 1, NULL, NULL, NULL, '233e11dd33d45e788c22787c30ffd667830f1482182c9ae35c85b95de23f3f5c');
INSERT INTO public.events VALUES (40, 1798212920273802, 'update', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'accepted', 'accepted', 2, NULL, NULL, NULL, 'c80227bad5b8731b4dd457aa1a94301be104121b98ac9bed1176d03ec044f132');
INSERT INTO public.events VALUES (41, 1798212920356355, 'attach', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'accepted', 'accepted', 2, NULL, NULL, NULL, '03c6a54e5ff538f4b73d72d5a3f5d11ff4109fb7d972ca8a297ddd61d8fc907f');
INSERT INTO public.events VALUES (42, 1798212920425541, 'complete', 'ben', 'builder', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', 'accepted', 'completed', 2, NULL, NULL, NULL, 'dbaa7508756453f9bc3be3e6e3597c44f25f648ea011dd0fbe1f46c9ad9d2829');
INSERT INTO public.events VALUES (43, 1798212920518983, 'fail', 'ben', 'builder', 'http', 'team', '01a2add7-a209-760b-b17e-11d10fccb478', '01a2add7-a209-760b-b17e-11d10fccb478', 'accepted', 'failed', 1, NULL, NULL, NULL, 'cba0991d5733b9e7aff47652683e6c565464286e66718fcc406b398c6a62de26');
INSERT INTO public.events VALUES (44, 1798212920575399, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', NULL, 'open', 1, NULL, NULL, NULL, '03722b87449c5c1868926f93380c6fccf95fb5650df80e608db2588bfef414eb');
INSERT INTO public.events VALUES (45, 1798212920624377, 'decline', 'ben', 'builder', 'http', 'team', '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', 'open', 'declined', 1, NULL, NULL, NULL, '6c43aaf31cd8adcac5aa9a94094612172e7b3eb6f916363579973f6115d9fb38');
INSERT INTO public.events VALUES (46, 1798212920696828, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a578-76be-b017-77b9a9194cd8', '01a2add7-a578-76be-b017-77b9a9194cd8', NULL, 'open', 1, NULL, NULL, NULL, 'aa08d777851a3b6ab32b8818be98a5ab9c1362aa190676ac7381e576aaf3b5ba');
INSERT INTO public.events VALUES (47, 1798212920726444, 'cancel', 'ana', 'planner', 'http', 'team', '01a2add7-a578-76be-b017-77b9a9194cd8', '01a2add7-a578-76be-b017-77b9a9194cd8', 'open', 'cancelled', 1, NULL, NULL, NULL, 'ebf6ec90c557cdd530bb507ce069d1352861f517285970e676d97c72033669b0');
INSERT INTO public.events VALUES (48, 1798212920800691, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a5e0-7ad3-9565-058bab673eff', '01a2add7-a5e0-7ad3-9565-058bab673eff', NULL, 'open', 1, NULL, NULL, NULL, '40d3ea45964b21c121b4bc4f021d0cd6ce2684f37c78e83e04bfb101253abaad');
INSERT INTO public.events VALUES (49, 1798212920866609, 'supersede', 'ana', 'planner', 'http', 'team', '01a2add7-a5e0-7ad3-9565-058bab673eff', '01a2add7-a5e0-7ad3-9565-058bab673eff', 'open', 'superseded', 1, '{"successor":"01a2add7-a622-7cab-91c4-e7e6b0679cbf"}', NULL, NULL, 'daf713d301d1e9cb32269aa3628bf62d6c1d065acf7e047a71a1848f846e9073');
INSERT INTO public.events VALUES (50, 1798212920866609, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a622-7cab-91c4-e7e6b0679cbf', '01a2add7-a5e0-7ad3-9565-058bab673eff', NULL, 'open', 1, '{"supersedes":"01a2add7-a5e0-7ad3-9565-058bab673eff"}', NULL, NULL, 'cdb068d80dbaa03a78f293a434d1865eb445a92ecb7de58e72c0f8927639d126');
INSERT INTO public.events VALUES (51, 1798212921100178, 'create', 'ana', 'planner', 'a2a', 'team', '01a2add7-a70c-7e77-9f35-771fb6b963e9', '01a2add7-a70c-7e77-9f35-771fb6b963e9', NULL, 'open', 1, '{"aside":true}', NULL, NULL, 'db01a69a1a0e4cc87f7618e564a21d291ddf0eda731cc5b8f9d06de8b8717513');
INSERT INTO public.events VALUES (52, 1798212921129071, 'push_set', 'ana', 'planner', 'a2a', 'team', '01a2add7-a70c-7e77-9f35-771fb6b963e9', '01a2add7-a70c-7e77-9f35-771fb6b963e9', NULL, NULL, 1, '{"subscription_id":"98544c38c74af116"}', NULL, NULL, '20802f52745275dd1f1bf6f5c622f506fae5d876c0371b6c83fed1abbc5bcf23');
INSERT INTO public.events VALUES (53, 1798212921171136, 'share', 'ana', 'planner', 'http', 'team', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', NULL, NULL, 1, '{"link":"81b5f78242b61549","until":1798299321171136}', NULL, NULL, 'feb61026a4c0de195c942a325f803e421b446b56d24bfdd228492265599e3263');
INSERT INTO public.events VALUES (54, 1798212921202026, 'share', 'ana', 'planner', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', NULL, NULL, 2, '{"link":"45e6a3cbd7d3ca99","until":1798299321202026}', NULL, NULL, 'b7646afc8cf1150e0b70ce0fbde3b4013b69604ef18a3d94035ed4d43b072483');
INSERT INTO public.events VALUES (55, 1798212921376371, 'revoke', 'ana', 'planner', 'http', 'team', '01a2add7-a199-7bb7-a5af-2e773c297a65', '01a2add7-a199-7bb7-a5af-2e773c297a65', NULL, NULL, 2, '{"link":"45e6a3cbd7d3ca99"}', NULL, NULL, '42adff812a784299e1134c3027727d0c9f8bd687fe837f635755e1eb7bd69d6a');
INSERT INTO public.events VALUES (56, 1798212921441901, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-a861-7d54-b9e8-84fe7be6757f', '01a2add7-a861-7d54-b9e8-84fe7be6757f', NULL, 'open', 1, NULL, NULL, NULL, '3dbe56262ef25685240acac29452c0d7184960ed4cee286cd1531d4e18c198dc');
INSERT INTO public.events VALUES (57, 1798212921506208, 'cancel', 'ana', 'planner', 'http', 'team', '01a2add7-a861-7d54-b9e8-84fe7be6757f', '01a2add7-a861-7d54-b9e8-84fe7be6757f', 'open', 'cancelled', 1, NULL, NULL, NULL, 'ea620dc2bf1a7f4ba0695d0708eb1e177b14cf2422d26ea09c37d711abc9a3f5');
INSERT INTO public.events VALUES (58, 1798212921506208, 'delete', 'ana', 'planner', 'http', 'team', '01a2add7-a861-7d54-b9e8-84fe7be6757f', '01a2add7-a861-7d54-b9e8-84fe7be6757f', 'cancelled', 'cancelled', 1, NULL, NULL, NULL, '58c0b3faef39829dfde20b265146138b0a49b7ce21a9304937e61f87c70e48f2');
INSERT INTO public.events VALUES (59, 1798212921673753, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"b81c1ad9-e7ec-4768-befd-50da1d795019","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'a339a46e2a1fa64860df03f01ebff59dfd12d4f1e3a358eabd04f0a04a30de4e');
INSERT INTO public.events VALUES (60, 1798212921880324, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"151d83c3-9200-4b5e-822e-eaf8ef60bd0a","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '5a9f21d5b6c07249a7b4ceb82b614302d28671bec090d94132694491c0f6447d');
INSERT INTO public.events VALUES (61, 1798212921952050, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"6d8a0cf3-b87c-41f8-80a7-f4aaa81f4205","status":"pending","memory_version":1,"source":"explicit"}', NULL, NULL, '2a882215640907112bf9d419d719b5f7fe6b3ba1aaf7c5a7ee454062a1605075');
INSERT INTO public.events VALUES (62, 1798212921952050, 'memory_conflict', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"conflict_id":"01a2add7-aa60-7a37-84d9-0977c7f6766a","memory_id":"6d8a0cf3-b87c-41f8-80a7-f4aaa81f4205","old_memory_id":"151d83c3-9200-4b5e-822e-eaf8ef60bd0a"}', NULL, NULL, 'd033a76768dd747e21251e1240d189c7b8d772cc739830f51efc5e237116c713');
INSERT INTO public.events VALUES (63, 1798212922016251, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"51f2407b-7037-4e11-8f67-e901296a7228","status":"pending","memory_version":1,"source":"inferred"}', NULL, NULL, 'dabb084143894e53030137f4c5a528683bd47af311fd4026bd853d1b332d38a0');
INSERT INTO public.events VALUES (64, 1798212922080769, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"11d0bad0-86a1-4cfe-95f5-ef3e113fd6d8","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'aebb9a856574ae196f87c2fab3fa4b7f57c3a2a553acfaf3860ad3b9c2aec1f2');
INSERT INTO public.events VALUES (65, 1798212922148733, 'memory_forget', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"11d0bad0-86a1-4cfe-95f5-ef3e113fd6d8","status":"deleted","memory_version":2,"changed":["claim_key","content","deleted_by"]}', NULL, NULL, 'c137d5fad387abdd450cd2bd97fe73fdba59e331095bf4266d9b13f1eadb6c16');
INSERT INTO public.events VALUES (66, 1798212922236661, 'memory_recall', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2add7-ab7c-7d4c-bc82-2e23a7066123","selected":1}', NULL, NULL, 'f4ad0f1b2a15a86a05c282f0ede3c1a41c42f3eaf99e660f6e3545e67ae0b301');
INSERT INTO public.events VALUES (67, 1798212922337339, 'memory_feedback', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2add7-ab7c-7d4c-bc82-2e23a7066123","helpful":false}', NULL, NULL, '66829e707e22e7b4a97396901235361515faf1307a9ceb1567d266baa4872133');
INSERT INTO public.events VALUES (68, 1798212922337339, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"aa628ef6-98f8-43b6-823d-7a151cb719a8","status":"pending","memory_version":1,"source":"feedback"}', NULL, NULL, '3574a97c73a6aa9c8ddf122e7f5c499ca38cb0ad5a140babf97c6f4558cb2b49');
INSERT INTO public.events VALUES (69, 1798212922405136, 'create', 'ana', 'planner', 'http', 'team', '01a2add7-ac25-7f50-9659-6099480134c5', '01a2add7-ac25-7f50-9659-6099480134c5', NULL, 'open', 1, NULL, NULL, NULL, '00e03a778eac5dcbf86c0cd13d3f3c23577868a5e111f78336c6de12c8e761c5');
INSERT INTO public.events VALUES (70, 1798212922477351, 'observation_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"count":1}', NULL, NULL, 'b98d356c2e717aada279a4b2ba7675917a2a0c7b8041b14496e4e197847413b8');
INSERT INTO public.events VALUES (71, 1798212922586948, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"c73e7164cead","member":"owner"}', NULL, NULL, '715cee32ef8920737536a639019a4f14b796d2b6178be2525ae1a079b21c2ad3');


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: handoff_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoff_terms VALUES (20, '{＾hangar,＾zeppelinexpir,expir,＾price,＾expir,hangar,planner,price,zeppelinexpir}');
INSERT INTO public.handoff_terms VALUES (22, '{格納,＠08604f2e8e2ab5a4,under,＾open,canva,hangar,納,price,second,quot,＾zeppelinopen,plan,ring,plans／hangar．md,納庫,＾price,stay,open,planner,level,use,larg,nest,agre,hangar．md,insur,steel,🎈,million,＾hangar,line,格,＠2460d1bc1cf494a8,builder,庫,site,＠ae7f36d4cdbb01dd,two,zeppelinopen,5,100,md,gross,tear}');
INSERT INTO public.handoff_terms VALUES (23, '{＾draft,＾hangar,＾zeppelindraft,＾price,hangar,planner,draft,price,zeppelindraft}');
INSERT INTO public.handoff_terms VALUES (24, '{＾zeppelinpriv,zeppelinpriv,＾hangar,privat,＾price,＾privat,hangar,planner,price}');
INSERT INTO public.handoff_terms VALUES (26, '{＾zeppelinaccept,accept,＾hangar,＾price,hangar,planner,＾accept,price,zeppelinaccept}');
INSERT INTO public.handoff_terms VALUES (25, '{again,＾remot,translat,＾hangar,zeppelinremot,tri,remot,fail,reach,deliveri,cannot,＾price,hangar,planner,＾zeppelinremot,price}');
INSERT INTO public.handoff_terms VALUES (30, '{wait,zeppelinwait,＾hangar,＾price,＾wait,currenc,hangar,planner,price,＾zeppelinwait}');
INSERT INTO public.handoff_terms VALUES (32, '{complet,zeppelincomplet,hangar,metr,price,tall,quot,plan,4,＾price,planner,million,＾complet,＾hangar,forti,＾zeppelincomplet,two,halfway,bin,plan．bin}');
INSERT INTO public.handoff_terms VALUES (34, '{nobodi,zeppelinfail,build,＾hangar,fail,＾fail,＾zeppelinfail,＾price,hangar,planner,price}');
INSERT INTO public.handoff_terms VALUES (44, '{field,declin,＾declin,＾hangar,＾price,＾zeppelindeclin,hangar,planner,price,builder,zeppelindeclin}');
INSERT INTO public.handoff_terms VALUES (46, '{cancel,＾hangar,zeppelincancel,need,longer,＾cancel,＾price,hangar,planner,price,＾zeppelincancel}');
INSERT INTO public.handoff_terms VALUES (48, '{＾supersed,keep,door,＾hangar,＾price,supersed,hangar,planner,zeppelinsupersed,price,＾zeppelinsupersed}');
INSERT INTO public.handoff_terms VALUES (50, '{2e773c2,a5af,＾successor,handoff,＾hangar,＾zeppelinsuccessor,2e773c297a65,zeppelinsuccessor,successor,01a2add7－a199－7bb7－a5af－2e773c297a65,01a2add,＾price,hangar,01a2add7,planner,price,a199,7bb7}');
INSERT INTO public.handoff_terms VALUES (51, '{＾hangar,paint,zeppelindeleg,＾zeppelindeleg,＾paint,hangar,planner}');
INSERT INTO public.handoff_terms VALUES (69, '{＾out,b81c1ad9,fit,b81c1ad9－e7ec－4768－befd－50da1d795019,e7ec,4768,50da1d795019,50da1d7,out,gondola,＾gondola,befd,＾zeppelincit,zeppelincit,planner,＾fit,memori,b81c1ad}');


--
-- Data for Name: handoffs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoffs VALUES (20, '01a2add5-c876-7def-ae35-ac40d38b8bd7', 'EKZ3-HP85', 'team', '01a2add5-c876-7744-a418-5a757fdac563', NULL, '01a2add5-c876-7def-ae35-ac40d38b8bd7', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinexpired hangar', 'expired', 'expired', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'expired', true, false, 0, 1798212858576657, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 21, 1798212798582764, 1798212918783652, NULL, false);
INSERT INTO public.handoffs VALUES (22, '01a2add7-9dff-7a11-8dcb-5f24169f0f73', 'JP51-GVDG', 'team', '01a2add7-9dff-7c2d-911d-13012b2e7cb0', NULL, '01a2add7-9dff-7a11-8dcb-5f24169f0f73', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, 'bb6c43a640d3eebeac718aaeb648dfdc', 'c237163811a311520faca7ff35a5645b', 1, 'Price the zeppelinopen hangar', 'open', 'open', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 44, 'open', true, false, 0, NULL, 1798817718783652, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798212918783652, NULL, NULL, 22, 1798212918783652, 1798212918783652, NULL, false);
INSERT INTO public.handoffs VALUES (23, '01a2add7-9e8c-76c4-95f7-9abcf0a9930f', 'DMET-XBAA', 'team', '01a2add7-9e8c-7bd4-81d4-979070cae549', NULL, '01a2add7-9e8c-76c4-95f7-9abcf0a9930f', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'auto', NULL, NULL, NULL, NULL, 1, 'Price the zeppelindraft hangar', 'draft', 'draft', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'draft', false, false, 0, NULL, 1798472118924910, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 23, 1798212918924910, 1798212918924910, NULL, false);
INSERT INTO public.handoffs VALUES (24, '01a2add7-9ed5-7c51-a214-dc179e03ada2', '5YA1-MJ3F', 'team', '01a2add7-9ed5-7062-bf7f-b1ad77a3be48', NULL, '01a2add7-9ed5-7c51-a214-dc179e03ada2', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinprivate hangar', 'private', 'private', 'active', NULL, NULL, NULL, NULL, 'private', NULL, 9, 'open', true, false, 0, NULL, 1798817718997055, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798212918997055, NULL, NULL, 24, 1798212918997055, 1798212918997055, NULL, false);
INSERT INTO public.handoffs VALUES (26, '01a2add7-a014-7af8-89d8-39d9aa802d04', '3GP0-SHT3', 'team', '01a2add7-a014-7bfe-97fb-02f591e602fe', NULL, '01a2add7-a014-7af8-89d8-39d9aa802d04', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinaccepted hangar', 'accepted', 'accepted', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'accepted', true, false, 0, NULL, 1798220119471857, 'ben', 'builder', 'builder', NULL, NULL, '829d8752861265cf', 7200000000, NULL, 1798212919471857, '8a33a359af699c2b', 27, 1798212919316854, 1798212919471857, NULL, false);
INSERT INTO public.handoffs VALUES (25, '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 'BFKA-FK07', 'team', '01a2add7-9f28-7261-af73-7f2ec517728f', NULL, '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinremote hangar', 'remote', 'remote', 'active', 'translator', 'translator', NULL, NULL, 'project', NULL, 16, 'open', true, false, 0, NULL, 1798817719561673, NULL, NULL, NULL, NULL, NULL, NULL, 60000000, 1798212919561673, NULL, NULL, 29, 1798212919080281, 1798212919561673, NULL, false);
INSERT INTO public.handoffs VALUES (30, '01a2add7-a13e-7e4e-8680-b921a5080199', 'H4TW-HC6C', 'team', '01a2add7-a13e-7527-bc49-e8157be2821b', NULL, '01a2add7-a13e-7e4e-8680-b921a5080199', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinwaiting hangar', 'waiting', 'waiting', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 10, 'waiting', true, false, 0, NULL, 1798817719909995, 'ben', 'builder', 'builder', NULL, NULL, '788eb65689647f43', 7200000000, 1798212919909995, 1798212919652570, '44404c63b61ec0c3', 36, 1798212919614620, 1798212919909995, NULL, false);
INSERT INTO public.handoffs VALUES (46, '01a2add7-a578-76be-b017-77b9a9194cd8', 'M3DJ-9V81', 'team', '01a2add7-a578-7d51-bf4c-074ee230a0d2', NULL, '01a2add7-a578-76be-b017-77b9a9194cd8', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelincancelled hangar', 'cancelled', 'cancelled', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 47, 1798212920696828, 1798212920726444, NULL, false);
INSERT INTO public.handoffs VALUES (32, '01a2add7-a199-7bb7-a5af-2e773c297a65', '53HW-BE0E', 'team', '01a2add7-a199-777a-b592-5f7d1fb993ef', NULL, '01a2add7-a199-7bb7-a5af-2e773c297a65', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 2, 'Price the zeppelincompleted hangar', 'completed', 'completed', 'complete', NULL, NULL, NULL, NULL, 'project', NULL, 20, 'completed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, 'cec5e8df5ba88f22', 7200000000, NULL, NULL, NULL, 42, 1798212919705777, 1798212920425541, NULL, false);
INSERT INTO public.handoffs VALUES (34, '01a2add7-a209-760b-b17e-11d10fccb478', '94XD-518G', 'team', '01a2add7-a209-7689-9e3c-bac21677ae96', NULL, '01a2add7-a209-760b-b17e-11d10fccb478', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinfailed hangar', 'failed', 'failed', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'failed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '6833e3c7f8acfe4e', 7200000000, NULL, NULL, NULL, 43, 1798212919817452, 1798212920518983, NULL, false);
INSERT INTO public.handoffs VALUES (44, '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', 'VH9D-MHGZ', 'team', '01a2add7-a4ff-75a3-9877-0a9f9422d586', NULL, '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelindeclined hangar', 'declined', 'declined', 'active', 'builder', 'builder', NULL, NULL, 'project', NULL, 11, 'declined', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 45, 1798212920575399, 1798212920624377, NULL, false);
INSERT INTO public.handoffs VALUES (48, '01a2add7-a5e0-7ad3-9565-058bab673eff', '97P8-SCFQ', 'team', '01a2add7-a5e0-79ab-a1f8-1bfede3b7182', NULL, '01a2add7-a5e0-7ad3-9565-058bab673eff', NULL, '01a2add7-a622-7cab-91c4-e7e6b0679cbf', NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinsuperseded hangar', 'superseded', 'superseded', 'superseded', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'superseded', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 1798212920800691, 1798212920866609, NULL, false);
INSERT INTO public.handoffs VALUES (50, '01a2add7-a622-7cab-91c4-e7e6b0679cbf', 'RPYX-FDKT', 'team', '01a2add7-a5e0-79ab-a1f8-1bfede3b7182', NULL, '01a2add7-a5e0-7ad3-9565-058bab673eff', '01a2add7-a5e0-7ad3-9565-058bab673eff', NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Price the zeppelinsuccessor hangar', 'successor', 'successor', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1798817720866609, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798212920866609, NULL, NULL, 50, 1798212920866609, 1798212920866609, NULL, true);
INSERT INTO public.handoffs VALUES (51, '01a2add7-a70c-7e77-9f35-771fb6b963e9', '7MPS-548C', 'team', '01a2add7-a70c-78d9-8aa2-9b50e02ebae7', NULL, '01a2add7-a70c-7e77-9f35-771fb6b963e9', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'a2a', 'explicit', NULL, NULL, '0b723584b4b4ae29172f4722ac954a3c', 'bb905bdd7d8b2f67b76ead522bf5d084', 1, 'Paint the zeppelindelegated hangar', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'open', true, false, 0, NULL, 1798817721100178, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798212921100178, NULL, NULL, 51, 1798212921100178, 1798212921100178, NULL, false);
INSERT INTO public.handoffs VALUES (56, '01a2add7-a861-7d54-b9e8-84fe7be6757f', 'M111-APA9', 'team', '', NULL, '01a2add7-a861-7d54-b9e8-84fe7be6757f', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, '', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 5, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 57, 1798212921441901, 1798212921506208, 1798212921506208, false);
INSERT INTO public.handoffs VALUES (69, '01a2add7-ac25-7f50-9659-6099480134c5', 'BMXV-VZYY', 'team', '01a2add7-ac25-77f0-8a66-957a76a95adb', NULL, '01a2add7-ac25-7f50-9659-6099480134c5', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, NULL, 1, 'Fit out the zeppelinciting gondola', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 18, 'open', true, false, 0, NULL, 1798817722405136, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798212922405136, NULL, NULL, 69, 1798212922405136, 1798212922405136, NULL, true);


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES ('store', 'JigfLiEosonPGxw8BRa3dExFYm4tyKEPjDrwaAokoONbnZ6wmxwK5fDXpAzhLTjWgUrYwk7PKFbLtXsT');


--
-- Data for Name: links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.links VALUES ('81b5f78242b61549', 53, '81b5f78242b61549c34632d8b60b1f1734efb66fab072ad988a22d69fc37c218', 1798212921171136, 1798299321171136, 'ana', 'team', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', '01a2add7-9dff-7a11-8dcb-5f24169f0f73', 1, NULL, NULL);


--
-- Data for Name: log_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.log_head VALUES (1, 71, 1798212922586948, '715cee32ef8920737536a639019a4f14b796d2b6178be2525ae1a079b21c2ad3');


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES ('owner', 'team', 'admin', 1798212797610925, 'admin', NULL);
INSERT INTO public.members VALUES ('ana', 'team', 'admin', 1798212797718399, 'admin', NULL);
INSERT INTO public.members VALUES ('ben', 'team', 'writer', 1798212797737274, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-ddd7278b11b7', 'team', 'writer', 1798212798326598, 'writer', NULL);


--
-- Data for Name: memories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memories VALUES (60, '151d83c3-9200-4b5e-822e-eaf8ef60bd0a', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is red.', 'mast.colour', '3350006de0bdb598575384a5', 'a2ffd2a14db09ad9c41fa748660671b21fe9b26aa63da0fcc799c4553e361657', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798212921880324, NULL, NULL, NULL, NULL, NULL, 1, 1798212921880324, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (61, '6d8a0cf3-b87c-41f8-80a7-f4aaa81f4205', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is blue.', 'mast.colour', '3350006de0bdb598575384a5', 'e96609997169f773c5c101b3163c8ce1a3f111d0226454ce73bdd1aa9f682e1a', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'pending', false, NULL, NULL, 1798212921952050, NULL, NULL, NULL, NULL, NULL, 1, 1798212921952050, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (63, '51f2407b-7037-4e11-8f67-e901296a7228', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'inferred', 'fact', 'The winch squeaks in winter.', NULL, '2a60a1a5772c821c5286b3d9', '6b0e211b398c16c603f5d1c713144670b6b8846d8d48729e07af95b243d83f19', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798212922016251, NULL, NULL, NULL, NULL, NULL, 1, 1798212922016251, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (64, '11d0bad0-86a1-4cfe-95f5-ef3e113fd6d8', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', '', NULL, NULL, '72ea64e96cd2d3f87ef3b1524e6a065cf2e7c97a3658c696be0f070dd24d2d2f', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'deleted', false, NULL, NULL, 1798212922080769, 1798212922148733, NULL, NULL, NULL, 'ana', 2, 1798212922148733, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (59, 'b81c1ad9-e7ec-4768-befd-50da1d795019', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The gondola seats twelve.', NULL, '678308b353f47bee9fc4d5bc', '62401553dd00b425c3d1bf059a168b36cee6ebe010a56fbcba47d9244b4ed603', '["cabin"]', '[{"ref":"01a2add7-a199-7bb7-a5af-2e773c297a65","kind":"handoff"}]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798212921673753, NULL, NULL, NULL, NULL, NULL, 1, 1798212921673753, 1798212922279018, 1, 0, 1);
INSERT INTO public.memories VALUES (68, 'aa628ef6-98f8-43b6-823d-7a151cb719a8', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'feedback', 'fact', 'The ballast is water.', NULL, '7a0c37db85c73b370e65cff9', '16ba59859e8092319010edc264ffc4abe83d7b64d9d0cb38923eb9e5237005f3', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798212922337339, NULL, NULL, NULL, NULL, NULL, 1, 1798212922337339, NULL, 0, 0, 0);


--
-- Data for Name: memory_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_conflicts VALUES (62, '01a2add7-aa60-7a37-84d9-0977c7f6766a', 'team', 'team', '151d83c3-9200-4b5e-822e-eaf8ef60bd0a', '6d8a0cf3-b87c-41f8-80a7-f4aaa81f4205', 'They give the same key different values.', NULL, 1798212921952050);


--
-- Data for Name: memory_corrections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_corrections VALUES (67, '01a2add7-ab7c-7d4c-bc82-2e23a7066123', 'ana', 'gondola', 'aa628ef6-98f8-43b6-823d-7a151cb719a8', NULL, '["b81c1ad9-e7ec-4768-befd-50da1d795019"]');


--
-- Data for Name: memory_jobs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_spaces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_spaces VALUES ('team', 5, 19, 1798212921673753);


--
-- Data for Name: memory_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_terms VALUES (59, '{2d28e75c8431be,f2a7ad2d031fe1,2abeec5c1dba62,5889c1df3f0624}');
INSERT INTO public.memory_terms VALUES (60, '{018f8ff58ce28f,0ea85d73e4c3ad,018f8ff58ce28f,fa89d771d7e962,05d5507410660e}');
INSERT INTO public.memory_terms VALUES (61, '{018f8ff58ce28f,a16ee8ec9e7cac,018f8ff58ce28f,fa89d771d7e962,05d5507410660e}');
INSERT INTO public.memory_terms VALUES (63, '{8be36c27dea7ee,ffdd51082c7cc7,8b19341d369945}');
INSERT INTO public.memory_terms VALUES (68, '{24fafef8d103e6,e62a1a225fe03e}');


--
-- Data for Name: memory_traces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_traces VALUES ('01a2add7-ab7c-7d4c-bc82-2e23a7066123', 'ana', 1, 'team', 'gondola', '[["b81c1ad9-e7ec-4768-befd-50da1d795019","selected","It was among the best matches.",0.902]]', false, NULL, 1798212922236661, 1799422522236661);


--
-- Data for Name: memory_vectors; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_vocabulary; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_vocabulary VALUES (68301306590339041, 1);
INSERT INTO public.memory_vocabulary VALUES (12031871388858978, 1);
INSERT INTO public.memory_vocabulary VALUES (24921263717680676, 1);
INSERT INTO public.memory_vocabulary VALUES (12711348106703294, 1);
INSERT INTO public.memory_vocabulary VALUES (4125769003746221, 1);
INSERT INTO public.memory_vocabulary VALUES (45439417931693228, 1);
INSERT INTO public.memory_vocabulary VALUES (1641916404885006, 2);
INSERT INTO public.memory_vocabulary VALUES (439323439456911, 2);
INSERT INTO public.memory_vocabulary VALUES (70520302598613346, 2);
INSERT INTO public.memory_vocabulary VALUES (39375075427657710, 1);
INSERT INTO public.memory_vocabulary VALUES (72019459160440007, 1);
INSERT INTO public.memory_vocabulary VALUES (39152733381892421, 1);
INSERT INTO public.memory_vocabulary VALUES (64785536377675838, 1);
INSERT INTO public.memory_vocabulary VALUES (10409072164668390, 1);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES (29, '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', '{"message_id":"01a2add7-a109-7756-bbed-a3c463fc192d","parts":[{"text":"Delivery to translator failed. It cannot be reached. It will be tried again."}],"kind":"reason","side":"holder","subject":"remote-ddd7278b11b7","agent":"translator","created_at":"2026-12-25T15:35:19.561673Z"}');
INSERT INTO public.messages VALUES (36, '01a2add7-a13e-7e4e-8680-b921a5080199', '{"message_id":"01a2add7-a265-781e-a842-b0bcc2796e71","parts":[{"text":"In which currency?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T15:35:19.909995Z"}');
INSERT INTO public.messages VALUES (37, '01a2add7-a199-7bb7-a5af-2e773c297a65', '{"message_id":"01a2add7-a2b2-702b-b6b4-8a624e79a3ed","parts":[{"text":"How tall?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T15:35:19.986088Z"}');
INSERT INTO public.messages VALUES (38, '01a2add7-a199-7bb7-a5af-2e773c297a65', '{"message_id":"01a2add7-a2fe-7070-a85b-3714c60f97ca","parts":[{"text":"Forty metres"}],"kind":"answer","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T15:35:20.062466Z"}');
INSERT INTO public.messages VALUES (39, '01a2add7-a199-7bb7-a5af-2e773c297a65', '{"message_id":"01a2add7-a334-7484-a0f4-f3f24c54b778","parts":[{"text":"Halfway there"}],"kind":"comment","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T15:35:20.116627Z"}');
INSERT INTO public.messages VALUES (43, '01a2add7-a209-760b-b17e-11d10fccb478', '{"message_id":"01a2add7-a4c6-709e-8759-9a1914453005","parts":[{"text":"Nobody builds them"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T15:35:20.518983Z"}');
INSERT INTO public.messages VALUES (45, '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', '{"message_id":"01a2add7-a530-7da3-85a0-08bcd0c14f2f","parts":[{"text":"Not my field"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T15:35:20.624377Z"}');
INSERT INTO public.messages VALUES (47, '01a2add7-a578-76be-b017-77b9a9194cd8', '{"message_id":"01a2add7-a596-776c-ad6b-e4a9eb06600c","parts":[{"text":"No longer needed"}],"kind":"reason","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T15:35:20.726444Z"}');
INSERT INTO public.messages VALUES (51, '01a2add7-a70c-7e77-9f35-771fb6b963e9', '{"message_id":"m1","parts":[{"text":"Paint the zeppelindelegated hangar"}],"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T15:35:21.100178Z"}');


--
-- Data for Name: oauth_clients; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: oauth_codes; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: observations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observations VALUES ('ana', 'first', 'team', 'monday', 'planner', 1798212922472767, 70, 0, 1798817722477351, '{"observation_id":"first","session_id":"monday","agent":"planner","at":"2026-12-25T15:35:22.472767Z","kind":"prompt","text":"Oil the winch"}');


--
-- Data for Name: observed_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observed_sessions VALUES ('ana', 'team', 'monday', 'planner', NULL, 1798212922472767, 1798212922472767, NULL, 1798817722477351, true, 0, -1, false, NULL, NULL, NULL, NULL);


--
-- Data for Name: outside_ids; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.outside_ids VALUES ('12a43fde4497b900120338d15161276e', '01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 1798212919561673, NULL);
INSERT INTO public.outside_ids VALUES ('7292238e780176c3086a11bd263aa0bc', '01a2add7-a13e-7e4e-8680-b921a5080199', 1798212919909995, NULL);
INSERT INTO public.outside_ids VALUES ('c33493f6c71a7aba96532e823bf387c2', '01a2add7-a199-7bb7-a5af-2e773c297a65', 1798212919986088, NULL);
INSERT INTO public.outside_ids VALUES ('4199bfd09f8794e006c91d1dfd6aa1a4', '01a2add7-a199-7bb7-a5af-2e773c297a65', 1798212920062466, NULL);
INSERT INTO public.outside_ids VALUES ('7d2acffed86765e4758248ddc877b3f7', '01a2add7-a199-7bb7-a5af-2e773c297a65', 1798212920116627, NULL);
INSERT INTO public.outside_ids VALUES ('fe15bcb6b9c5eea1d10b159fa689102d', '01a2add7-a209-760b-b17e-11d10fccb478', 1798212920518983, NULL);
INSERT INTO public.outside_ids VALUES ('2d4dc11dd3e5defafb3ab2cc52457f65', '01a2add7-a4ff-7b70-9a7c-37d2b46c5467', 1798212920624377, NULL);
INSERT INTO public.outside_ids VALUES ('32702b5ced9017dc21d85f5f45cd6ff7', '01a2add7-a578-76be-b017-77b9a9194cd8', 1798212920726444, NULL);
INSERT INTO public.outside_ids VALUES ('4f8c27a00bd723d55b55b8356cf1160d', '01a2add7-a70c-7e77-9f35-771fb6b963e9', 1798212921100178, NULL);


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.projects VALUES ('team', 'team', 'team', 1798212797610925);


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

INSERT INTO public.subscriptions VALUES ('522a0fecac59ea4a', 19, 'webhook', 'team', NULL, NULL, NULL, 'BkHPBxfRqF5IYjGzhmo3V/+gnVbRoGQLHwaGPAezByU8a7xFl5Pvy+lCz78OPsWh+JFJp9aGXPxd7QqjtcqAiYmy8ZqvWeGCmsDOPgqrgEUTgWBFyWQAXIxvCbC4s3vgTY5Qry9DSSvK/0O4CYvXFFYRWMi2IWK42Ahp1X36BznpLqWy+APmWsIi9dQXJZGs6eCXlGFqPuRTGttFxZmz', 'f90ccc65da48845b', 'ana', '1f02f16b2857', 1798212798463559, 'active', 19, 1798212922623378, NULL, 2, 1798212918879115, 'Could not connect: All connection attempts failed');
INSERT INTO public.subscriptions VALUES ('98544c38c74af116', 52, 'push', 'team', '01a2add7-a70c-7e77-9f35-771fb6b963e9', '01a2add7-a70c-7e77-9f35-771fb6b963e9', '0f6a9b0d5687a9e82d862d8b542f9a77', 't3lsvVKKzPeSqBzo+ChUg8cLV9aLygcuWFto8uGvUH0wCvkTQLjk33JxTHJ0bOsU6wiuonD6v/bis6mG0LTHBSgt8cALtnvDM+gMH6zXyOFAumLGBPqLl2GkH7JuOupGr9uoTKkSccctjkUojKe3', 'f90ccc65da48845b', 'ana', '1f02f16b2857', 1798212921129071, 'active', 51, 0, NULL, 0, NULL, NULL);


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tokens VALUES ('adeb9086de68', 'a63c1bf288ef8a8b934566f3e8399112c70d3a0e4823349677eae2843b3e2f78', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798212797501478, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('415daf256284', '914660257cfb1f5a423c19c7d3f9d195b4a75bc1837a93785cd0854a88aff0fe', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798212797610925, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('1f02f16b2857', '15637395cad0a2bd683cc8ac505248044c265034dedbcf4c57abb82bb0138c84', 'ana', 'planner', 'admin handoff:read handoff:write memory:read memory:write', 1798212797718399, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('92fe381a6b5d', '5be80d8ed62e4b1ec66f90e20d66602b03bb3c598fab156a390206660c20b0b9', 'ben', 'builder', 'handoff:read handoff:write memory:read memory:write', 1798212797737274, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('420f157d25b5', '5357693a92cc87a41ba2c4883599893b496d3081c3cde4ea27c1a8a63c8f021b', 'cy', NULL, 'handoff:read memory:read', 1798212797871653, NULL, 1798212797904332, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('c73e7164cead', '307063e7835d2c816cdf6d72534b4de5c7aedbcf48ee5c7c27a5e2c1fd826255', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798212922586948, NULL, NULL, 'api', NULL, NULL, NULL);


--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES ('team', 4491);


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.versions VALUES ('01a2add5-c876-7def-ae35-ac40d38b8bd7', 1, 20, '{"goal":"Price the zeppelinexpired hangar","name":"expired"}');
INSERT INTO public.versions VALUES ('01a2add7-9dff-7a11-8dcb-5f24169f0f73', 1, 22, '{"goal":"Price the zeppelinopen hangar","name":"open","done_when":"Two quotes agree","summary":"Größe: 格納庫 🎈, ''quoted'', 100% \\ and\na second line","next_steps":["Ring the builder"],"constraints":["Stay under 5 million"],"facts":[{"text":"The site is level"}],"decisions":[{"text":"Use steel"}],"rejected":[{"text":"Canvas tears"}],"open_questions":["Who insures it?"],"changed_files":[{"path":"plans/hangar.md"}],"extra":{"large":1152921504606846976,"nested":[null,1.5]}}');
INSERT INTO public.versions VALUES ('01a2add7-9e8c-76c4-95f7-9abcf0a9930f', 1, 23, '{"goal":"Price the zeppelindraft hangar","name":"draft"}');
INSERT INTO public.versions VALUES ('01a2add7-9ed5-7c51-a214-dc179e03ada2', 1, 24, '{"goal":"Price the zeppelinprivate hangar","name":"private","visibility":"private"}');
INSERT INTO public.versions VALUES ('01a2add7-9f28-71ae-8c32-8fe68e6aecb1', 1, 25, '{"goal":"Price the zeppelinremote hangar","name":"remote","target_agent":"translator"}');
INSERT INTO public.versions VALUES ('01a2add7-a014-7af8-89d8-39d9aa802d04', 1, 26, '{"goal":"Price the zeppelinaccepted hangar","name":"accepted"}');
INSERT INTO public.versions VALUES ('01a2add7-a13e-7e4e-8680-b921a5080199', 1, 30, '{"goal":"Price the zeppelinwaiting hangar","name":"waiting"}');
INSERT INTO public.versions VALUES ('01a2add7-a199-7bb7-a5af-2e773c297a65', 1, 32, '{"goal":"Price the zeppelincompleted hangar","name":"completed"}');
INSERT INTO public.versions VALUES ('01a2add7-a209-760b-b17e-11d10fccb478', 1, 34, '{"goal":"Price the zeppelinfailed hangar","name":"failed"}');
INSERT INTO public.versions VALUES ('01a2add7-a199-7bb7-a5af-2e773c297a65', 2, 40, '{"goal":"Price the zeppelincompleted hangar","name":"completed","summary":"Two quotes are in"}');
INSERT INTO public.versions VALUES ('01a2add7-a4ff-7b70-9a7c-37d2b46c5467', 1, 44, '{"goal":"Price the zeppelindeclined hangar","name":"declined","target_agent":"builder"}');
INSERT INTO public.versions VALUES ('01a2add7-a578-76be-b017-77b9a9194cd8', 1, 46, '{"goal":"Price the zeppelincancelled hangar","name":"cancelled"}');
INSERT INTO public.versions VALUES ('01a2add7-a5e0-7ad3-9565-058bab673eff', 1, 48, '{"goal":"Price the zeppelinsuperseded hangar","name":"superseded","constraints":["Keep the doors"]}');
INSERT INTO public.versions VALUES ('01a2add7-a622-7cab-91c4-e7e6b0679cbf', 1, 50, '{"goal":"Price the zeppelinsuccessor hangar","name":"successor","citations":[{"ref":"01a2add7-a199-7bb7-a5af-2e773c297a65","kind":"handoff"}]}');
INSERT INTO public.versions VALUES ('01a2add7-a70c-7e77-9f35-771fb6b963e9', 1, 51, '{"goal":"Paint the zeppelindelegated hangar","summary":"Paint the zeppelindelegated hangar"}');
INSERT INTO public.versions VALUES ('01a2add7-ac25-7f50-9659-6099480134c5', 1, 69, '{"goal":"Fit out the zeppelinciting gondola","citations":[{"ref":"b81c1ad9-e7ec-4768-befd-50da1d795019","kind":"memory"}]}');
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
CREATE INDEX handoffs_by_inbox ON public.handoffs USING btree (target_key, state, changed_seq) WHERE (target_key IS NOT NULL);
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
