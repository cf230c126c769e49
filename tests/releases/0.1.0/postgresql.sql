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
INSERT INTO public.admissions VALUES ('email', 'dee@example.com', 'team', 'reader', 1798191966113538);
INSERT INTO public.admissions VALUES ('group', 'corp:pilots', 'team', 'writer', 1798191966168787);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agents VALUES ('team', 'planner', 'planner', NULL, NULL, 1798191965755327, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agents VALUES ('team', 'translator', 'translator', NULL, NULL, 1798191966317195, NULL, NULL, 'remote-b51a83329f1b', 'http://127.0.0.1:44213/agent', 'GeJDLW1d2tHFk6Zbdbq59aeMpdI3mEjRUZ3wcLHaOZ2u4L6Dxpk0J08Tl3wl2wvshg3nEMWheaA1+6Nr1KiuC/M3xosvwqx2', NULL, 1798192117189871, 'It cannot be reached.');
INSERT INTO public.agents VALUES ('team', 'builder', 'builder', NULL, NULL, 1798191965793584, 1798192087209627, NULL, NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0018');


--
-- Data for Name: artifacts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifacts VALUES (41, 0, '01a2ac99-c199-7bac-bba4-b8c6329743d0', '{"artifact_id":"01a2ac99-c3e4-7ab2-8088-fcd2ffdb4219","name":"quote","parts":[{"text":"4 million"},{"data":{"a":1}},{"raw":"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0+P0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6e3x9fn+AgYKDhIWGh4iJiouMjY6PkJGSk5SVlpeYmZqbnJ2en6ChoqOkpaanqKmqq6ytrq+wsbKztLW2t7i5uru8vb6/wMHCw8TFxsfIycrLzM3Oz9DR0tPU1dbX2Nna29zd3t/g4eLj5OXm5+jp6uvs7e7v8PHy8/T19vf4+fr7/P3+/w==","filename":"plan.bin"}]}');
INSERT INTO public.artifacts VALUES (42, 0, '01a2ac99-c199-7bac-bba4-b8c6329743d0', '{"artifact_id":"result","name":"result","parts":[{"text":"4 million"}]}');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: citations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.citations VALUES ('01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23', 'handoff', '01a2ac99-c199-7bac-bba4-b8c6329743d0', true);
INSERT INTO public.citations VALUES ('01a2ac99-caef-7ef8-9311-698fe41b5e04', 'memory', '89e215de-1f0a-4e35-b168-8c7abbc4fec7', true);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES ('01a2ac99-bfce-71c5-a9db-bbd958d103d0', 'remote-b51a83329f1b', NULL, 'T5pW72L/bNPvq83j1go8YhggYPhnGjZUPMzv/rxRrp3MAqWMy8fAroyUHTmK4RFcCmO6d/ajqIJz8/QAvh0djlprTO7uGhVXc4h8KXw8Db9LRO4lj/ho9b8T7/5flZJkEOQpWganR/pBqEuCaujDkqhFeDmiaaw00125E2l9b3DJezQBLFU8bCSG1vnPRr7wtx0vnt5zALD8ykyJWyWqPkwjz2ejJ7k6w3rLuxR77Fh3yvkUecR43EQc0R+zQucupjYGJS031yi+JdZho4V8HQG+PbuplZJOWD6CKHTY+WWlYiKQ', 2, 1798192090428625);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798191965502005, 'token_create', 'owner', NULL, 'cli', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"c741eb44b8a7","member":"owner"}', NULL, NULL, '679421b3d0e40cd4de3656347ae55db1bd04a86250ddfccf9a4f322bb3e0e71e');
INSERT INTO public.events VALUES (2, 1798191965627388, 'project_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"kind":"team"}', NULL, NULL, '43fde25dbd141c13a9e25571fdd4b1bd16443d81103f0606ed9dc4dbf9d3fd55');
INSERT INTO public.events VALUES (3, 1798191965627388, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"owner","role":"admin"}', NULL, NULL, 'b84f7e34c3aabbe6db393dd1be107734f37dbd7dc29e51dc512b6776d185a1f0');
INSERT INTO public.events VALUES (4, 1798191965627388, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"ae9f70f86b2e","member":"owner"}', NULL, NULL, '5386c355fba8cc0fcc11035824fb0b6f76cad1493e5f37d410790130765a0505');
INSERT INTO public.events VALUES (5, 1798191965755327, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ana","role":"admin"}', NULL, NULL, '01f9eda35ebb3fc88b8fae63c1c9d06b31c4c6975df8b6ee85bd58de39293d78');
INSERT INTO public.events VALUES (6, 1798191965755327, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"07f63ea44429","member":"ana"}', NULL, NULL, 'fbee26f4b0452a9ba69468198f779e0d7b6c7a06f516ce90dccf58d549bb91ba');
INSERT INTO public.events VALUES (7, 1798191965793584, 'member_set', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"ben","role":"writer"}', NULL, NULL, '6ffe8811d2123d17deb69110c1dcb66b3e67e3c8637361c3f8978c3647503974');
INSERT INTO public.events VALUES (8, 1798191965793584, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"ae11f2d29217","member":"ben"}', NULL, NULL, 'c6b4e3d08ba31aab2af46a48e4100f172726e25fe2e622d2e01c0908d38cb66a');
INSERT INTO public.events VALUES (9, 1798191965856791, 'member_set', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy","role":"reader"}', NULL, NULL, 'fb8d6a6fb34232e37fee593be23fd374c0886f2675c4d306e09daefee2f38343');
INSERT INTO public.events VALUES (10, 1798191965856791, 'token_create', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"0c49b2486de4","member":"cy"}', NULL, NULL, '4421b26585d0d346b4e20d9c5bdddd201badc634e8faf11c1ed0561334b5e2fb');
INSERT INTO public.events VALUES (11, 1798191965898721, 'token_revoke', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"token_id":"0c49b2486de4","member":"cy"}', NULL, NULL, '81f331df82ce2e3acced6942606015585ede9cd121638ba7495501f80c92096b');
INSERT INTO public.events VALUES (12, 1798191965996421, 'member_remove', 'owner', NULL, 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'f285dc307670ae99c10ceebe5e3f9fabd3f15d92d01ca79f3a41acc381e877de');
INSERT INTO public.events VALUES (13, 1798191965996421, 'person_remove', 'owner', NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"member":"cy"}', NULL, NULL, 'e8b5106b4e97ffc96eb95e81b34c65862bc12408f6025b7fc8f70f771fc089af');
INSERT INTO public.events VALUES (14, 1798191966113538, 'invitation_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"email":"dee@example.com","role":"reader"}', NULL, NULL, '2450b86a17af71837d554b6b68e3e3fb8b7b243c9759eab335adcf4c1e7bbb1d');
INSERT INTO public.events VALUES (15, 1798191966168787, 'group_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"group":"corp:pilots","role":"writer"}', NULL, NULL, 'a6a351042890fe1f978833316b8729cdc72984b37aa14af5f1b6b736d5457eae');
INSERT INTO public.events VALUES (16, 1798191966248607, 'project_link', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'cc46c2cc06b2f59c0c9e850c6d819c2fdc489342b8796bc734d1bc94f632dd9a');
INSERT INTO public.events VALUES (17, 1798191966317195, 'member_set', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"member":"remote-b51a83329f1b","role":"writer"}', NULL, NULL, 'af0c62800e963dd91ac27393f25deb8ec9212f3295ce1c0db9b17ae0dc01b857');
INSERT INTO public.events VALUES (18, 1798191966317195, 'agent_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"name":"translator","member":"remote-b51a83329f1b"}', NULL, NULL, '7ebcc44813dd9342ffeee678a18aa11e20810734aea630e28bd2a06e6781e8ae');
INSERT INTO public.events VALUES (19, 1798191966445626, 'webhook_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"subscription_id":"55476c4938f10529"}', NULL, NULL, '0a72ab9c217a17144edc302f278bbdba3937c91d4cf6e7afe15337af1c35ddf3');
INSERT INTO public.events VALUES (20, 1798191966549717, 'create', 'ana', 'planner', 'http', 'team', '01a2ac97-e955-726f-85af-95d5c9f55642', '01a2ac97-e955-726f-85af-95d5c9f55642', NULL, 'open', 1, NULL, NULL, NULL, 'c4b8e004714383a65fe64f463a3333eb214f59a0bb73e47a7e1cedf6bcfdae25');
INSERT INTO public.events VALUES (21, 1798192086698924, 'expire', NULL, NULL, NULL, 'team', '01a2ac97-e955-726f-85af-95d5c9f55642', '01a2ac97-e955-726f-85af-95d5c9f55642', 'open', 'expired', 1, NULL, NULL, NULL, '45cbf839d5a14f41d9782501b90a387ede72142fb42a54fec7722e231a3b3e02');
INSERT INTO public.events VALUES (22, 1798192086714852, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-beba-708f-b7cf-f276deec8060', '01a2ac99-beba-708f-b7cf-f276deec8060', NULL, 'open', 1, NULL, NULL, NULL, 'a7604a2be50ac079a0945491a324c98b9d87b011b0e2dac4c76590cf77429c77');
INSERT INTO public.events VALUES (23, 1798192086834402, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-bf32-7cc4-8d68-396aa81f2f20', '01a2ac99-bf32-7cc4-8d68-396aa81f2f20', NULL, 'draft', 1, NULL, NULL, NULL, 'cba24a865bbbb5658efa15fe58a86b8d85baeb51c2b533b4987f9110f4e074fe');
INSERT INTO public.events VALUES (24, 1798192086906105, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-bf7a-7991-8f06-8b08e689edaf', '01a2ac99-bf7a-7991-8f06-8b08e689edaf', NULL, 'open', 1, NULL, NULL, NULL, '0054cadf6b7ec3e5d83f42a82c2dee768e7b759f7589f8f60ff026851f345559');
INSERT INTO public.events VALUES (25, 1798192086990407, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', NULL, 'open', 1, NULL, NULL, NULL, '6ac09e913955911bb80865919e4a34f955c21643b1cf6ae10fd18411ccf155e5');
INSERT INTO public.events VALUES (26, 1798192087081635, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c029-713c-b456-f11e114322ee', '01a2ac99-c029-713c-b456-f11e114322ee', NULL, 'open', 1, NULL, NULL, NULL, '0b16bca96c7da3d5e2b5bfb35c5cffac5cef66b8ab2fb149b9a6d7c4c77c5fe6');
INSERT INTO public.events VALUES (27, 1798192087209627, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac99-c029-713c-b456-f11e114322ee', '01a2ac99-c029-713c-b456-f11e114322ee', 'open', 'accepted', 1, NULL, NULL, NULL, 'e3a52046afb3a6d58e40f5454f01aca07bb4b991497eecb50f94af31aabe5cfd');
INSERT INTO public.events VALUES (28, 1798192087304871, 'resume', 'remote-b51a83329f1b', 'translator', 'delivery', 'team', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', 'open', 'accepted', 1, NULL, NULL, NULL, '08754970311fc27b0aae46e81875e39346f135559d42baf3c8943c2d5a9a8eb3');
INSERT INTO public.events VALUES (29, 1798192087304871, 'release', 'remote-b51a83329f1b', 'translator', 'delivery', 'team', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', 'accepted', 'open', 1, NULL, NULL, NULL, '30b09e7422170b3956431bae2e0937f495b898693791a4e6001a2d93fa46ef5c');
INSERT INTO public.events VALUES (30, 1798192087353013, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c139-7078-a293-1e252fee9a16', '01a2ac99-c139-7078-a293-1e252fee9a16', NULL, 'open', 1, NULL, NULL, NULL, 'ba5c95421fe0c6878d70220907d9cfd9a08a3ef89d7646eebf0afc3ba764b9cc');
INSERT INTO public.events VALUES (31, 1798192087389089, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac99-c139-7078-a293-1e252fee9a16', '01a2ac99-c139-7078-a293-1e252fee9a16', 'open', 'accepted', 1, NULL, NULL, NULL, '15404a0a09dd158742a2858e34a1ff618a4185581658b0d6844a04d33e704873');
INSERT INTO public.events VALUES (32, 1798192087449531, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', NULL, 'open', 1, NULL, NULL, NULL, 'f787b34962ffb79642658a9774ae354e6ee1fb8a93cfbd3944feed8adac3b1e3');
INSERT INTO public.events VALUES (33, 1798192087476741, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'open', 'accepted', 1, NULL, NULL, NULL, '304d47481641ab672d902a32c2580a2a45bbef21c4790b215f2c89c305f2ea53');
INSERT INTO public.events VALUES (34, 1798192087517651, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', NULL, 'open', 1, NULL, NULL, NULL, '1f4a97cbb41aea83a65172d8ce4ffde0449ec103f2d215fc00db2229ec740fe7');
INSERT INTO public.events VALUES (35, 1798192087589288, 'resume', 'ben', 'builder', 'http', 'team', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', 'open', 'accepted', 1, NULL, NULL, NULL, 'bbe2ae8f8d349abed22cbdfa7cba81ff9b96bfb0b02cc47f4edf6354e0d4c2e6');
INSERT INTO public.events VALUES (36, 1798192087655045, 'ask', 'ben', 'builder', 'http', 'team', '01a2ac99-c139-7078-a293-1e252fee9a16', '01a2ac99-c139-7078-a293-1e252fee9a16', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'fd663e68506fd622d5ab69a2d6a58954edaabd89f3c7742da933624f12d89759');
INSERT INTO public.events VALUES (37, 1798192087734059, 'ask', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'accepted', 'waiting', 1, NULL, NULL, NULL, 'a8a6f92f74981712e3ba26f52700876d6c14adfed169724c6627c02288e81ed7');
INSERT INTO public.events VALUES (38, 1798192087817228, 'answer', 'ana', 'planner', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'waiting', 'accepted', 1, NULL, NULL, NULL, 'c1ea8b766017a94b8cc5ead99d649274d9f6721edd3effcdfac3377a9f3e280f');
INSERT INTO public.events VALUES (39, 1798192087867893, 'comment', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'accepted', 'accepted', 1, NULL, NULL, NULL, 'b49f6d6c74a539c51884a9e27d08c19ad6c50077822669b4eb417b37880490a7');
INSERT INTO public.events VALUES (40, 1798192087947262, 'update', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'accepted', 'accepted', 2, NULL, NULL, NULL, 'a030044d988b7e00bfde40e6c4781abba7772a9bcdd30519e87e1495da62aec3');
INSERT INTO public.events VALUES (41, 1798192088036734, 'attach', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'accepted', 'accepted', 2, NULL, NULL, NULL, '4b6b66c819e1da52cb6d57cba57b2feb05eddc127f248aeaa20b72c464b71aa5');
INSERT INTO public.events VALUES (42, 1798192088096465, 'complete', 'ben', 'builder', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'accepted', 'completed', 2, NULL, NULL, NULL, 'fd3435c4c640b4a9c12012a08f8855b594a5521d1a5fb534e067f4606ff97b09');
INSERT INTO public.events VALUES (43, 1798192088185235, 'fail', 'ben', 'builder', 'http', 'team', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', 'accepted', 'failed', 1, NULL, NULL, NULL, 'e5777fd6343647dfe1206045d684851721369154c9eddcd58587d3d601e3645c');
INSERT INTO public.events VALUES (44, 1798192088251313, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c4bb-7473-96e7-31eb787393b8', '01a2ac99-c4bb-7473-96e7-31eb787393b8', NULL, 'open', 1, NULL, NULL, NULL, '17d999274aa975699a935eb09d5551c7841daf4a2e0c89592841fb5f0ab4a9f3');
INSERT INTO public.events VALUES (45, 1798192088283049, 'decline', 'ben', 'builder', 'http', 'team', '01a2ac99-c4bb-7473-96e7-31eb787393b8', '01a2ac99-c4bb-7473-96e7-31eb787393b8', 'open', 'declined', 1, NULL, NULL, NULL, 'f1f3649d86b61cd79347eef89cb9cab3a58157130bc2eb3070002c9bb949a3cb');
INSERT INTO public.events VALUES (46, 1798192088349262, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c51d-7bbb-9558-32b03ac4076a', '01a2ac99-c51d-7bbb-9558-32b03ac4076a', NULL, 'open', 1, NULL, NULL, NULL, 'dba901632d62b81b03158af7157331cdd1fb6bc208e5fa261dec3ae34953e3d3');
INSERT INTO public.events VALUES (47, 1798192088397698, 'cancel', 'ana', 'planner', 'http', 'team', '01a2ac99-c51d-7bbb-9558-32b03ac4076a', '01a2ac99-c51d-7bbb-9558-32b03ac4076a', 'open', 'cancelled', 1, NULL, NULL, NULL, '11cc0cbdbad7ea77bd239a353d11e691fa6a0999dc0aefe3414cb113c83b5545');
INSERT INTO public.events VALUES (48, 1798192088486521, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c5a6-7325-96f8-5a1572050eba', '01a2ac99-c5a6-7325-96f8-5a1572050eba', NULL, 'open', 1, NULL, NULL, NULL, '4ecc1f790e7cfad184f401250e27870cb88e77b88d61cd3459951e80da1231ed');
INSERT INTO public.events VALUES (49, 1798192088557239, 'supersede', 'ana', 'planner', 'http', 'team', '01a2ac99-c5a6-7325-96f8-5a1572050eba', '01a2ac99-c5a6-7325-96f8-5a1572050eba', 'open', 'superseded', 1, '{"successor":"01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23"}', NULL, NULL, '43a03222fe3f49a48ce40a0e7124a0b683959339c96ea9e27691d891a3cc909b');
INSERT INTO public.events VALUES (50, 1798192088557239, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23', '01a2ac99-c5a6-7325-96f8-5a1572050eba', NULL, 'open', 1, '{"supersedes":"01a2ac99-c5a6-7325-96f8-5a1572050eba"}', NULL, NULL, '0efa0b9f6aa8e62701054c5b5f3932151b2ea56fe53721ceabb1e002841e4039');
INSERT INTO public.events VALUES (51, 1798192088716152, 'create', 'ana', 'planner', 'a2a', 'team', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', NULL, 'open', 1, '{"aside":true}', NULL, NULL, '8f976666bc03b9c285d2ad9721a83aa72590c2ceb6e7c4c07e3285a18009f0cd');
INSERT INTO public.events VALUES (52, 1798192088744016, 'push_set', 'ana', 'planner', 'a2a', 'team', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', NULL, NULL, 1, '{"subscription_id":"594cd748957e6d82"}', NULL, NULL, 'eb88b58bd4c9b1c9b6695a4b2dfab41eed341b103fee086d6dd899f3e7990a54');
INSERT INTO public.events VALUES (53, 1798192088786449, 'share', 'ana', 'planner', 'http', 'team', '01a2ac99-beba-708f-b7cf-f276deec8060', '01a2ac99-beba-708f-b7cf-f276deec8060', NULL, NULL, 1, '{"link":"b622de9a7c3eae3e","until":1798278488786449}', NULL, NULL, 'acc3f0ffe270164502dcad6f6a2c822a746b28502baf7fa612c56f7504f11f09');
INSERT INTO public.events VALUES (54, 1798192088818305, 'share', 'ana', 'planner', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', NULL, NULL, 2, '{"link":"f6bea9d370f145b4","until":1798278488818305}', NULL, NULL, 'ea9956e1f8a375718abf43290ff75ade99d352be2932ab58171baad97b42469e');
INSERT INTO public.events VALUES (55, 1798192088885681, 'revoke', 'ana', 'planner', 'http', 'team', '01a2ac99-c199-7bac-bba4-b8c6329743d0', '01a2ac99-c199-7bac-bba4-b8c6329743d0', NULL, NULL, 2, '{"link":"f6bea9d370f145b4"}', NULL, NULL, 'f4f3bdb52fe01a127c8683acc8564e6ea135965f51c122b87fc09ebd7cb61c22');
INSERT INTO public.events VALUES (56, 1798192088942945, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-c76e-733f-9603-dd840c839feb', '01a2ac99-c76e-733f-9603-dd840c839feb', NULL, 'open', 1, NULL, NULL, NULL, '64572624437c9b65ffeb8ae142b8358260580aa9990c69c7ddd6469593b40839');
INSERT INTO public.events VALUES (57, 1798192089004384, 'cancel', 'ana', 'planner', 'http', 'team', '01a2ac99-c76e-733f-9603-dd840c839feb', '01a2ac99-c76e-733f-9603-dd840c839feb', 'open', 'cancelled', 1, NULL, NULL, NULL, '1ab685ec533640146d1329ef25e04168cdc3b794dfbb0d8dc1b339a593af12c9');
INSERT INTO public.events VALUES (58, 1798192089004384, 'delete', 'ana', 'planner', 'http', 'team', '01a2ac99-c76e-733f-9603-dd840c839feb', '01a2ac99-c76e-733f-9603-dd840c839feb', 'cancelled', 'cancelled', 1, NULL, NULL, NULL, '8f1a42f07fc64e602fd7805843627c5c16bc0392c7a54797538ad79e4273d62c');
INSERT INTO public.events VALUES (59, 1798192089070500, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"89e215de-1f0a-4e35-b168-8c7abbc4fec7","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, 'b163b3b0225b1259a3094fa826cad23494a7def193a28d7b350d3063d30fc187');
INSERT INTO public.events VALUES (60, 1798192089186550, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"9441cfba-83ce-4a85-8efe-7b9e564bb869","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '2f166c468eae44203fce67f626cb372f0b274936b7348d228d6f9c208e83f544');
INSERT INTO public.events VALUES (61, 1798192089245365, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"09f2491a-c94d-4b0b-864d-cbee4b261e5d","status":"pending","memory_version":1,"source":"explicit"}', NULL, NULL, 'cfb45abdcb7dbb98c7acb743cf2dc3de773540d63f45a90fd80141c251a37409');
INSERT INTO public.events VALUES (62, 1798192089245365, 'memory_conflict', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"conflict_id":"01a2ac99-c89d-7f0c-bee4-14f1be8df68a","memory_id":"09f2491a-c94d-4b0b-864d-cbee4b261e5d","old_memory_id":"9441cfba-83ce-4a85-8efe-7b9e564bb869"}', NULL, NULL, '1f0e5fad0cea77f93588f4c7d8f8231809823e963c40f7ba472790b77cac21de');
INSERT INTO public.events VALUES (63, 1798192089334695, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"5ba939b8-033a-4a2d-b413-776dc3c95a87","status":"pending","memory_version":1,"source":"inferred"}', NULL, NULL, '73e5d72f0c7209f1ee4b4ce26c1bebeb09b04ca054984487016ed944dfa5c55e');
INSERT INTO public.events VALUES (64, 1798192089422803, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"dc8d39ec-58ee-4bdb-8541-d185faa97b8a","status":"active","memory_version":1,"source":"explicit"}', NULL, NULL, '18c980f36856eb158c69e87d2947e80c992e649855db1719a21ac1b2e0eacc07');
INSERT INTO public.events VALUES (65, 1798192089509615, 'memory_forget', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"dc8d39ec-58ee-4bdb-8541-d185faa97b8a","status":"deleted","memory_version":2,"changed":["claim_key","content","deleted_by"]}', NULL, NULL, 'b4481a60724d3c0b900e2da72293f81748cd60742626c13207cc66846064751c');
INSERT INTO public.events VALUES (66, 1798192089642453, 'memory_recall', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2ac99-ca2a-757b-a81f-864260d5a7b9","selected":1}', NULL, NULL, 'dacbff582c65d0550e94b4442408394546494306b4822a99d60892266852c4dd');
INSERT INTO public.events VALUES (67, 1798192089752319, 'memory_feedback', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"recall_id":"01a2ac99-ca2a-757b-a81f-864260d5a7b9","helpful":false}', NULL, NULL, '576535358a9e9c693ce54b9eab44374311eecc3341ad6ce481d90f7ab6df6523');
INSERT INTO public.events VALUES (68, 1798192089752319, 'memory_remember', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"memory_id":"cda6418b-9937-477a-ba29-4d2bcd2779e8","status":"pending","memory_version":1,"source":"feedback"}', NULL, NULL, '3571b6b208e089093101328bc10829277ebebc62f68da5f9e804b6c160fedd81');
INSERT INTO public.events VALUES (69, 1798192089839472, 'create', 'ana', 'planner', 'http', 'team', '01a2ac99-caef-7ef8-9311-698fe41b5e04', '01a2ac99-caef-7ef8-9311-698fe41b5e04', NULL, 'open', 1, NULL, NULL, NULL, 'dd5c82421641a6135b51aca0f26426990796735b220bb1c4ee2b8c4b5e2283c4');
INSERT INTO public.events VALUES (70, 1798192089923498, 'observation_add', 'ana', 'planner', 'http', 'team', NULL, NULL, NULL, NULL, NULL, '{"count":1}', NULL, NULL, 'a2152128682b9fb51529dec72298af81a54523f34bd260becbbc2eca9cff51d4');
INSERT INTO public.events VALUES (71, 1798192090116881, 'token_create', 'owner', NULL, 'cli', 'team', NULL, NULL, NULL, NULL, NULL, '{"token_id":"44b604f23efc","member":"owner"}', NULL, NULL, '73542af2034b60d761d4adafff9915909a1b104aac2aea877df5e7f5e736dee5');


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: handoff_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoff_terms VALUES (20, '{zeppelinexpir,expir,＾price,＾hangar,price,＾expir,planner,＾zeppelinexpir,hangar}');
INSERT INTO public.handoff_terms VALUES (22, '{builder,gross,＾open,site,tear,larg,zeppelinopen,＠08604f2e8e2ab5a4,格,hangar,＾zeppelinopen,level,🎈,庫,million,quot,＠2460d1bc1cf494a8,＠ae7f36d4cdbb01dd,two,canva,納,under,agre,md,stay,＾price,＾hangar,steel,price,ring,planner,use,plans／hangar．md,second,line,5,hangar．md,open,nest,plan,insur,格納,100,納庫}');
INSERT INTO public.handoff_terms VALUES (23, '{zeppelindraft,＾price,draft,＾hangar,price,planner,＾zeppelindraft,hangar,＾draft}');
INSERT INTO public.handoff_terms VALUES (24, '{＾privat,privat,＾price,＾hangar,＾zeppelinpriv,price,planner,hangar,zeppelinpriv}');
INSERT INTO public.handoff_terms VALUES (26, '{accept,＾price,＾accept,zeppelinaccept,＾hangar,price,planner,＾zeppelinaccept,hangar}');
INSERT INTO public.handoff_terms VALUES (25, '{remot,again,deliveri,hangar,＾price,tri,zeppelinremot,＾remot,price,＾hangar,cannot,fail,planner,＾zeppelinremot,reach,translat}');
INSERT INTO public.handoff_terms VALUES (30, '{＾price,currenc,zeppelinwait,＾hangar,price,＾wait,planner,wait,hangar,＾zeppelinwait}');
INSERT INTO public.handoff_terms VALUES (32, '{bin,hangar,quot,million,tall,forti,two,＾price,＾zeppelincomplet,complet,＾hangar,price,metr,planner,4,plan．bin,＾complet,plan,zeppelincomplet,halfway}');
INSERT INTO public.handoff_terms VALUES (34, '{build,＾price,nobodi,＾hangar,price,fail,planner,＾fail,zeppelinfail,hangar,＾zeppelinfail}');
INSERT INTO public.handoff_terms VALUES (44, '{builder,＾price,＾zeppelindeclin,＾hangar,price,zeppelindeclin,＾declin,planner,field,hangar,declin}');
INSERT INTO public.handoff_terms VALUES (46, '{zeppelincancel,＾price,cancel,＾hangar,price,＾zeppelincancel,planner,longer,＾cancel,need,hangar}');
INSERT INTO public.handoff_terms VALUES (48, '{hangar,＾price,door,＾hangar,＾zeppelinsupersed,price,keep,planner,＾supersed,zeppelinsupersed,supersed}');
INSERT INTO public.handoff_terms VALUES (50, '{b8c6329,hangar,01a2ac99－c199－7bac－bba4－b8c6329743d0,＾successor,c199,7bac,handoff,＾price,01a2ac99,＾hangar,price,b8c6329743d0,successor,planner,bba4,4,＾zeppelinsuccessor,zeppelinsuccessor,bba,01a2ac9}');
INSERT INTO public.handoff_terms VALUES (51, '{＾paint,＾zeppelindeleg,＾hangar,zeppelindeleg,planner,hangar,paint}');
INSERT INTO public.handoff_terms VALUES (69, '{＾fit,89e215d,＾gondola,out,zeppelincit,b168,memori,1f0a,planner,＾zeppelincit,fit,8c7abbc4fec7,8c7abbc,＾out,89e215de－1f0a－4e35－b168－8c7abbc4fec7,gondola,4e35}');


--
-- Data for Name: handoffs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.handoffs VALUES (20, '01a2ac97-e955-726f-85af-95d5c9f55642', 'ZADC-VPV0', 'team', '01a2ac97-e955-7c15-9fe8-53021d93ef62', NULL, '01a2ac97-e955-726f-85af-95d5c9f55642', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinexpired hangar', 'expired', 'expired', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'expired', true, false, 0, 1798192026533613, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 21, 1798191966549717, 1798192086698924, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (22, '01a2ac99-beba-708f-b7cf-f276deec8060', 'R50D-K4Q7', 'team', '01a2ac99-beba-7b32-8feb-e2bdcba44adf', NULL, '01a2ac99-beba-708f-b7cf-f276deec8060', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, '6ecf348a7333b61e449611aac561e877', 'ee73f5c983a8d18579903d4a22031e09', 1, 'Price the zeppelinopen hangar', 'open', 'open', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 44, 'open', true, false, 0, NULL, 1798796886714852, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 22, 1798192086714852, 1798192086714852, NULL, false, NULL, 1798192086714852, NULL, NULL);
INSERT INTO public.handoffs VALUES (23, '01a2ac99-bf32-7cc4-8d68-396aa81f2f20', 'KKCG-KXXB', 'team', '01a2ac99-bf32-7385-a890-e512342752fb', NULL, '01a2ac99-bf32-7cc4-8d68-396aa81f2f20', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'auto', NULL, NULL, NULL, 1, 'Price the zeppelindraft hangar', 'draft', 'draft', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'draft', false, false, 0, NULL, 1798451286834402, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 23, 1798192086834402, 1798192086834402, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (24, '01a2ac99-bf7a-7991-8f06-8b08e689edaf', 'NWHP-QFDM', 'team', '01a2ac99-bf7a-7d0b-87b6-825dc4dd0043', NULL, '01a2ac99-bf7a-7991-8f06-8b08e689edaf', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinprivate hangar', 'private', 'private', 'active', NULL, NULL, NULL, NULL, 'private', NULL, 9, 'open', true, false, 0, NULL, 1798796886906105, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 24, 1798192086906105, 1798192086906105, NULL, false, NULL, 1798192086906105, NULL, NULL);
INSERT INTO public.handoffs VALUES (26, '01a2ac99-c029-713c-b456-f11e114322ee', 'PNYD-SRZY', 'team', '01a2ac99-c029-7eeb-bb7f-8e3da5620b3e', NULL, '01a2ac99-c029-713c-b456-f11e114322ee', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinaccepted hangar', 'accepted', 'accepted', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 9, 'accepted', true, false, 0, NULL, 1798199287209627, 'ben', 'builder', 'builder', NULL, NULL, '64ffa9146bf98260', 7200000000, 27, 1798192087081635, 1798192087209627, NULL, false, NULL, NULL, 1798192087209627, '9ec4300b4677c83a');
INSERT INTO public.handoffs VALUES (25, '01a2ac99-bfce-71c5-a9db-bbd958d103d0', 'DP6H-Q9QF', 'team', '01a2ac99-bfce-71d8-9d13-16862b3a6e79', NULL, '01a2ac99-bfce-71c5-a9db-bbd958d103d0', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinremote hangar', 'remote', 'remote', 'active', 'translator', 'translator', NULL, NULL, 'project', NULL, 16, 'open', true, false, 0, NULL, 1798796887304871, NULL, NULL, NULL, NULL, NULL, NULL, 60000000, 29, 1798192086990407, 1798192087304871, NULL, false, NULL, 1798192087304871, NULL, NULL);
INSERT INTO public.handoffs VALUES (30, '01a2ac99-c139-7078-a293-1e252fee9a16', 'K640-Z854', 'team', '01a2ac99-c139-74e0-9765-d3daba1876d1', NULL, '01a2ac99-c139-7078-a293-1e252fee9a16', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinwaiting hangar', 'waiting', 'waiting', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 10, 'waiting', true, false, 0, NULL, 1798796887655045, 'ben', 'builder', 'builder', NULL, NULL, '3a39a0aea366196d', 7200000000, 36, 1798192087353013, 1798192087655045, NULL, false, NULL, 1798192087655045, 1798192087389089, '2a5e5d97cd1c79c2');
INSERT INTO public.handoffs VALUES (46, '01a2ac99-c51d-7bbb-9558-32b03ac4076a', 'PG99-SNMV', 'team', '01a2ac99-c51d-7863-b025-c1ae485d4da6', NULL, '01a2ac99-c51d-7bbb-9558-32b03ac4076a', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelincancelled hangar', 'cancelled', 'cancelled', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 47, 1798192088349262, 1798192088397698, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (32, '01a2ac99-c199-7bac-bba4-b8c6329743d0', 'S1D2-SA9C', 'team', '01a2ac99-c199-7cbf-8193-945afd31f277', NULL, '01a2ac99-c199-7bac-bba4-b8c6329743d0', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 2, 'Price the zeppelincompleted hangar', 'completed', 'completed', 'complete', NULL, NULL, NULL, NULL, 'project', NULL, 20, 'completed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, 'f8aac958f4e92f22', 7200000000, 42, 1798192087449531, 1798192088096465, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (34, '01a2ac99-c1dd-741b-8755-2f41ca2afa10', 'VYXX-HC1A', 'team', '01a2ac99-c1dd-7827-9651-d805e5cccb9e', NULL, '01a2ac99-c1dd-741b-8755-2f41ca2afa10', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinfailed hangar', 'failed', 'failed', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'failed', true, false, 0, NULL, NULL, 'ben', 'builder', 'builder', NULL, NULL, '58847ee0e37ba287', 7200000000, 43, 1798192087517651, 1798192088185235, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (44, '01a2ac99-c4bb-7473-96e7-31eb787393b8', 'KAGV-9P6K', 'team', '01a2ac99-c4bb-7687-a5b1-8d4690e61c86', NULL, '01a2ac99-c4bb-7473-96e7-31eb787393b8', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelindeclined hangar', 'declined', 'declined', 'active', 'builder', 'builder', NULL, NULL, 'project', NULL, 11, 'declined', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 45, 1798192088251313, 1798192088283049, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (48, '01a2ac99-c5a6-7325-96f8-5a1572050eba', '68T9-HC70', 'team', '01a2ac99-c5a6-7af7-892a-34ddc498e1be', NULL, '01a2ac99-c5a6-7325-96f8-5a1572050eba', NULL, '01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23', NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinsuperseded hangar', 'superseded', 'superseded', 'superseded', NULL, NULL, NULL, NULL, 'project', NULL, 11, 'superseded', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 1798192088486521, 1798192088557239, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (50, '01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23', '8CQ9-XGPQ', 'team', '01a2ac99-c5a6-7af7-892a-34ddc498e1be', NULL, '01a2ac99-c5a6-7325-96f8-5a1572050eba', '01a2ac99-c5a6-7325-96f8-5a1572050eba', NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Price the zeppelinsuccessor hangar', 'successor', 'successor', 'active', NULL, NULL, NULL, NULL, 'project', NULL, 20, 'open', true, false, 0, NULL, 1798796888557239, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 50, 1798192088557239, 1798192088557239, NULL, true, NULL, 1798192088557239, NULL, NULL);
INSERT INTO public.handoffs VALUES (51, '01a2ac99-c68c-7552-89d4-5e320bb2ea04', 'PNN5-W3AR', 'team', '01a2ac99-c68c-7332-8386-f9db6428e32f', NULL, '01a2ac99-c68c-7552-89d4-5e320bb2ea04', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'a2a', 'explicit', NULL, '41b0cf76dd02fffdf8600f54ec5625d7', 'e825f1589432b24f3d760f970c457fad', 1, 'Paint the zeppelindelegated hangar', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 7, 'open', true, false, 0, NULL, 1798796888716152, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 51, 1798192088716152, 1798192088716152, NULL, false, NULL, 1798192088716152, NULL, NULL);
INSERT INTO public.handoffs VALUES (56, '01a2ac99-c76e-733f-9603-dd840c839feb', 'ETZQ-FF5R', 'team', '', NULL, '01a2ac99-c76e-733f-9603-dd840c839feb', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, '', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 5, 'cancelled', true, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 57, 1798192088942945, 1798192089004384, 1798192089004384, false, NULL, NULL, NULL, NULL);
INSERT INTO public.handoffs VALUES (69, '01a2ac99-caef-7ef8-9311-698fe41b5e04', 'TB3Z-A597', 'team', '01a2ac99-caef-7ca3-8e23-c2145639063e', NULL, '01a2ac99-caef-7ef8-9311-698fe41b5e04', NULL, NULL, NULL, 'ana', 'planner', NULL, 'planner', 'http', 'explicit', NULL, NULL, NULL, 1, 'Fit out the zeppelinciting gondola', NULL, NULL, 'active', NULL, NULL, NULL, NULL, 'project', NULL, 17, 'open', true, false, 0, NULL, 1798796889839472, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 69, 1798192089839472, 1798192089839472, NULL, true, NULL, 1798192089839472, NULL, NULL);


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES ('store', '3+/cg12Dr5T8qiI8Ji5aFgYjV7atfNnkOqMm3PoC1M58PLovopya3v1SAS/aGVHzFlsOpZKqxP0T7wI/');


--
-- Data for Name: links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.links VALUES ('b622de9a7c3eae3e', 53, 'b622de9a7c3eae3ee4dda32cc400d48ba1126ab801579ba93a50dc6f8cd9d862', 1798192088786449, 1798278488786449, 'ana', 'team', '01a2ac99-beba-708f-b7cf-f276deec8060', '01a2ac99-beba-708f-b7cf-f276deec8060', 1, NULL, NULL);


--
-- Data for Name: log_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.log_head VALUES (1, 71, 1798192090116881, '73542af2034b60d761d4adafff9915909a1b104aac2aea877df5e7f5e736dee5');


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES ('owner', 'team', 'admin', 1798191965627388, 'admin', NULL);
INSERT INTO public.members VALUES ('ana', 'team', 'admin', 1798191965755327, 'admin', NULL);
INSERT INTO public.members VALUES ('ben', 'team', 'writer', 1798191965793584, 'writer', NULL);
INSERT INTO public.members VALUES ('remote-b51a83329f1b', 'team', 'writer', 1798191966317195, 'writer', NULL);


--
-- Data for Name: memories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memories VALUES (60, '9441cfba-83ce-4a85-8efe-7b9e564bb869', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is red.', 'mast.colour', '3350006de0bdb598575384a5', '83b7cba820b2e87e348350ddbecaae76bbb0178f318aa807db68a4090f7ce444', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798192089186550, NULL, NULL, NULL, NULL, NULL, 1, 1798192089186550, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (61, '09f2491a-c94d-4b0b-864d-cbee4b261e5d', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The mast is blue.', 'mast.colour', '3350006de0bdb598575384a5', 'f7a03344dfb08c66123dd9e6b24d64a5cd936f0ed45aa0efd66f81d20154069b', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'pending', false, NULL, NULL, 1798192089245365, NULL, NULL, NULL, NULL, NULL, 1, 1798192089245365, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (63, '5ba939b8-033a-4a2d-b413-776dc3c95a87', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'inferred', 'fact', 'The winch squeaks in winter.', NULL, '2a60a1a5772c821c5286b3d9', 'a787797f47a23f3dd5b53bfafa939524199567b6f6e1c102f2a35fab322926c4', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798192089334695, NULL, NULL, NULL, NULL, NULL, 1, 1798192089334695, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (64, 'dc8d39ec-58ee-4bdb-8541-d185faa97b8a', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', '', NULL, NULL, '0b7dfeed27b4b5637aabfdb05286ccd6ec2568e5ed149dff81eea73ef924bbf8', '[]', '[]', NULL, 0.9, 0.5, 0, 'verified', 'deleted', false, NULL, NULL, 1798192089422803, 1798192089509615, NULL, NULL, NULL, 'ana', 2, 1798192089509615, NULL, 0, 0, 0);
INSERT INTO public.memories VALUES (59, '89e215de-1f0a-4e35-b168-8c7abbc4fec7', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'explicit', 'fact', 'The gondola seats twelve.', NULL, '678308b353f47bee9fc4d5bc', '4bb25e18cd253576ae708d8d457cead6681a93265b7484743cf3c3f5c8300e58', '["cabin"]', '[{"ref":"01a2ac99-c199-7bac-bba4-b8c6329743d0","kind":"handoff"}]', NULL, 0.9, 0.5, 0, 'verified', 'active', false, NULL, NULL, 1798192089070500, NULL, NULL, NULL, NULL, NULL, 1, 1798192089070500, 1798192089678858, 1, 0, 1);
INSERT INTO public.memories VALUES (68, 'cda6418b-9937-477a-ba29-4d2bcd2779e8', 'team', 'team', 'project', NULL, NULL, 'ana', 'planner', 'feedback', 'fact', 'The ballast is water.', NULL, '7a0c37db85c73b370e65cff9', '41a2f147e3b1871e0ba4f803888fa7188a852e1b9ce8f3fea56b5e371376110e', '[]', '[]', NULL, 0.5, 0.5, 0, 'candidate', 'pending', false, NULL, NULL, 1798192089752319, NULL, NULL, NULL, NULL, NULL, 1, 1798192089752319, NULL, 0, 0, 0);


--
-- Data for Name: memory_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_conflicts VALUES (62, '01a2ac99-c89d-7f0c-bee4-14f1be8df68a', 'team', 'team', '9441cfba-83ce-4a85-8efe-7b9e564bb869', '09f2491a-c94d-4b0b-864d-cbee4b261e5d', 'They give the same key different values.', NULL, 1798192089245365);


--
-- Data for Name: memory_corrections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_corrections VALUES (67, '01a2ac99-ca2a-757b-a81f-864260d5a7b9', 'ana', 'gondola', 'cda6418b-9937-477a-ba29-4d2bcd2779e8', NULL, '["89e215de-1f0a-4e35-b168-8c7abbc4fec7"]');


--
-- Data for Name: memory_jobs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_spaces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_spaces VALUES ('team', 5, 19, 1798192089070500);


--
-- Data for Name: memory_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_terms VALUES (59, '{5e4c4c568d672c,d6239deab70227,c9043c64ce7dcd,fbc9ae988a0297}');
INSERT INTO public.memory_terms VALUES (60, '{8127dc4b21abc4,288bb33c295bd1,d5cdda7730a80d,a26c19d5085fa0,8127dc4b21abc4}');
INSERT INTO public.memory_terms VALUES (61, '{8127dc4b21abc4,1ad43b4112c76e,d5cdda7730a80d,a26c19d5085fa0,8127dc4b21abc4}');
INSERT INTO public.memory_terms VALUES (63, '{9a389b0663291d,899bd546563dce,caee32d3380765}');
INSERT INTO public.memory_terms VALUES (68, '{c6657770f19778,db231c4d352050}');


--
-- Data for Name: memory_traces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_traces VALUES ('01a2ac99-ca2a-757b-a81f-864260d5a7b9', 'ana', 1, 'team', 'gondola', '[["89e215de-1f0a-4e35-b168-8c7abbc4fec7","selected","It was among the best matches.",0.902]]', false, NULL, 1798192089642453, 1799401689642453);


--
-- Data for Name: memory_vectors; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: memory_vocabulary; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.memory_vocabulary VALUES (56581127754644941, 1);
INSERT INTO public.memory_vocabulary VALUES (60274806170780199, 1);
INSERT INTO public.memory_vocabulary VALUES (70871970875048599, 1);
INSERT INTO public.memory_vocabulary VALUES (26542538564134700, 1);
INSERT INTO public.memory_vocabulary VALUES (11412600993176529, 1);
INSERT INTO public.memory_vocabulary VALUES (7551700354385774, 1);
INSERT INTO public.memory_vocabulary VALUES (36354099102460868, 2);
INSERT INTO public.memory_vocabulary VALUES (45717804431204256, 2);
INSERT INTO public.memory_vocabulary VALUES (60180508225611789, 2);
INSERT INTO public.memory_vocabulary VALUES (43409384891689245, 1);
INSERT INTO public.memory_vocabulary VALUES (38733412119756238, 1);
INSERT INTO public.memory_vocabulary VALUES (57119847354992485, 1);
INSERT INTO public.memory_vocabulary VALUES (55843609059104632, 1);
INSERT INTO public.memory_vocabulary VALUES (61681624361017424, 1);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES (29, '01a2ac99-bfce-71c5-a9db-bbd958d103d0', '{"message_id":"01a2ac99-c108-736f-81ca-fbea308c9f8d","parts":[{"text":"Delivery to translator failed. It cannot be reached. It will be tried again."}],"kind":"reason","side":"holder","subject":"remote-b51a83329f1b","agent":"translator","created_at":"2026-12-25T09:48:07.304871Z"}');
INSERT INTO public.messages VALUES (36, '01a2ac99-c139-7078-a293-1e252fee9a16', '{"message_id":"01a2ac99-c267-7601-8031-0259c035e0b9","parts":[{"text":"In which currency?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:48:07.655045Z"}');
INSERT INTO public.messages VALUES (37, '01a2ac99-c199-7bac-bba4-b8c6329743d0', '{"message_id":"01a2ac99-c2b6-7f86-a7c4-05175c14dca7","parts":[{"text":"How tall?"}],"kind":"question","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:48:07.734059Z"}');
INSERT INTO public.messages VALUES (38, '01a2ac99-c199-7bac-bba4-b8c6329743d0', '{"message_id":"01a2ac99-c309-7a83-b6ce-a0a254bd2d46","parts":[{"text":"Forty metres"}],"kind":"answer","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:48:07.817228Z"}');
INSERT INTO public.messages VALUES (39, '01a2ac99-c199-7bac-bba4-b8c6329743d0', '{"message_id":"01a2ac99-c33b-7a16-a2c8-297494a30496","parts":[{"text":"Halfway there"}],"kind":"comment","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:48:07.867893Z"}');
INSERT INTO public.messages VALUES (43, '01a2ac99-c1dd-741b-8755-2f41ca2afa10', '{"message_id":"01a2ac99-c479-7b10-b9c6-3d43b1842903","parts":[{"text":"Nobody builds them"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:48:08.185235Z"}');
INSERT INTO public.messages VALUES (45, '01a2ac99-c4bb-7473-96e7-31eb787393b8', '{"message_id":"01a2ac99-c4db-75a1-8d7c-3e93b21c7719","parts":[{"text":"Not my field"}],"kind":"reason","side":"holder","subject":"ben","agent":"builder","created_at":"2026-12-25T09:48:08.283049Z"}');
INSERT INTO public.messages VALUES (47, '01a2ac99-c51d-7bbb-9558-32b03ac4076a', '{"message_id":"01a2ac99-c54d-7c5c-ae2e-2359dad5b86a","parts":[{"text":"No longer needed"}],"kind":"reason","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:48:08.397698Z"}');
INSERT INTO public.messages VALUES (51, '01a2ac99-c68c-7552-89d4-5e320bb2ea04', '{"message_id":"m1","parts":[{"text":"Paint the zeppelindelegated hangar"}],"kind":"request","side":"sender","subject":"ana","agent":"planner","created_at":"2026-12-25T09:48:08.716152Z"}');


--
-- Data for Name: oauth_clients; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: oauth_codes; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: observations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observations VALUES ('ana', 'first', 'team', 'monday', 'planner', 1798192089909701, 70, 0, 1798796889923498, '{"observation_id":"first","session_id":"monday","agent":"planner","at":"2026-12-25T09:48:09.909701Z","kind":"prompt","text":"Oil the winch"}');


--
-- Data for Name: observed_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.observed_sessions VALUES ('ana', 'team', 'monday', 'planner', NULL, 1798192089909701, 1798192089909701, NULL, 1798796889923498, true, 0, -1, false, NULL, NULL, NULL, NULL);


--
-- Data for Name: outside_ids; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.outside_ids VALUES ('d9b625bf4f4b792e7d64156be58f2730', '01a2ac99-bfce-71c5-a9db-bbd958d103d0', 1798192087304871, NULL);
INSERT INTO public.outside_ids VALUES ('15a6e2f0a842294eacff554d97953b44', '01a2ac99-c139-7078-a293-1e252fee9a16', 1798192087655045, NULL);
INSERT INTO public.outside_ids VALUES ('2e8b54b9fcd850fb877f75e5567d027b', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 1798192087734059, NULL);
INSERT INTO public.outside_ids VALUES ('a3b608a74e11e4b5d721de911856d125', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 1798192087817228, NULL);
INSERT INTO public.outside_ids VALUES ('c3493195696bb87cd8bc69eda80f6ceb', '01a2ac99-c199-7bac-bba4-b8c6329743d0', 1798192087867893, NULL);
INSERT INTO public.outside_ids VALUES ('6bde706580a72bb86e7861b08b411b3f', '01a2ac99-c1dd-741b-8755-2f41ca2afa10', 1798192088185235, NULL);
INSERT INTO public.outside_ids VALUES ('398b722d789f2e691bc2c057a856b18d', '01a2ac99-c4bb-7473-96e7-31eb787393b8', 1798192088283049, NULL);
INSERT INTO public.outside_ids VALUES ('c99f775f4714b5b98757dc47743bde72', '01a2ac99-c51d-7bbb-9558-32b03ac4076a', 1798192088397698, NULL);
INSERT INTO public.outside_ids VALUES ('6b97c507e54cbd163c48a8c4890feb6f', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', 1798192088716152, NULL);


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.projects VALUES ('team', 'team', 'team', 1798191965627388);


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

INSERT INTO public.subscriptions VALUES ('594cd748957e6d82', 52, 'push', 'team', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', '01a2ac99-c68c-7552-89d4-5e320bb2ea04', '798cad8493775621299ee4de257575d2', 'NFBDrZ3BGrqJc3sMIsRaNTix5QO71F58fnMSQm240IZsIivB67veKImqopd89vLb+iBCeGZ0DDnrzZy5kbfnOLnEaOIwjBPFfePhyKMZq62wFxMVPT3LgXhxhGTZiun7Nrk+GrbkMnXHsaLYHnTy', '13a3cd6d8bf78837', 'ana', '07f63ea44429', 1798192088744016, 'active', 51, 0, NULL, 0, NULL, NULL);
INSERT INTO public.subscriptions VALUES ('55476c4938f10529', 19, 'webhook', 'team', NULL, NULL, NULL, 'raHEARHswnjiwGQPLzQo9CZMnBBNiQb+mQYvckq5mb0nBgDFVRasDnS8IbsIydWgr1JnXhypqX/iyp7sTsy3z9NNrE7LMKNXUHX36WYb4xGmTyIibHy5xP3MBRiqUG3H+TvuAX3z72pGg5fsy0P1aU5LhKPkeJB6n7LMhRWJRsxPHkg4JmI569KwSY7XbctEBZqwRCVrWnm2G3kqBYUC', '13a3cd6d8bf78837', 'ana', '07f63ea44429', 1798191966445626, 'active', 19, 1798192094993043, NULL, 3, 1798192086698924, 'Could not connect: All connection attempts failed');


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tokens VALUES ('c741eb44b8a7', '9ea50c645218787baafb2510b6d00d0b93ecdc57ac67bfff156c2a379ae90e90', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798191965502005, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('ae9f70f86b2e', 'f6a62f972c9bb5205efd792cc4322389868d842058ede3721f23c9ab31e99481', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798191965627388, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('07f63ea44429', '2c5b9c1de9e99a0003237693dd7ec28c46810446fedda4c03c50fb43a3ab9dd9', 'ana', 'planner', 'admin handoff:read handoff:write memory:read memory:write', 1798191965755327, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('ae11f2d29217', 'c23965b3c6617ade46ef0e30e8e830af782435d397b17b2fc871f511fe7b5f2c', 'ben', 'builder', 'handoff:read handoff:write memory:read memory:write', 1798191965793584, NULL, NULL, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('0c49b2486de4', '49914fdbc75bf069e39f5856cbfba1801ffce3d8d1f83946e8142d3ff6bec8a1', 'cy', NULL, 'handoff:read memory:read', 1798191965856791, NULL, 1798191965898721, 'api', NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('44b604f23efc', '5b6b29089612b11dcce4bffc7d09dcc8a61e0b4cae818de4e57d14faaec11395', 'owner', NULL, 'admin handoff:read handoff:write memory:read memory:write', 1798192090116881, NULL, NULL, 'api', NULL, NULL, NULL);


--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES ('team', 4491);


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.versions VALUES ('01a2ac97-e955-726f-85af-95d5c9f55642', 1, 20, '{"goal":"Price the zeppelinexpired hangar","name":"expired"}');
INSERT INTO public.versions VALUES ('01a2ac99-beba-708f-b7cf-f276deec8060', 1, 22, '{"goal":"Price the zeppelinopen hangar","name":"open","done_when":"Two quotes agree","summary":"Größe: 格納庫 🎈, ''quoted'', 100% \\ and\na second line","next_steps":["Ring the builder"],"constraints":["Stay under 5 million"],"facts":[{"text":"The site is level"}],"decisions":[{"text":"Use steel"}],"rejected":[{"text":"Canvas tears"}],"open_questions":["Who insures it?"],"changed_files":[{"path":"plans/hangar.md"}],"extra":{"large":1152921504606846976,"nested":[null,1.5]}}');
INSERT INTO public.versions VALUES ('01a2ac99-bf32-7cc4-8d68-396aa81f2f20', 1, 23, '{"goal":"Price the zeppelindraft hangar","name":"draft"}');
INSERT INTO public.versions VALUES ('01a2ac99-bf7a-7991-8f06-8b08e689edaf', 1, 24, '{"goal":"Price the zeppelinprivate hangar","name":"private","visibility":"private"}');
INSERT INTO public.versions VALUES ('01a2ac99-bfce-71c5-a9db-bbd958d103d0', 1, 25, '{"goal":"Price the zeppelinremote hangar","name":"remote","target_agent":"translator"}');
INSERT INTO public.versions VALUES ('01a2ac99-c029-713c-b456-f11e114322ee', 1, 26, '{"goal":"Price the zeppelinaccepted hangar","name":"accepted"}');
INSERT INTO public.versions VALUES ('01a2ac99-c139-7078-a293-1e252fee9a16', 1, 30, '{"goal":"Price the zeppelinwaiting hangar","name":"waiting"}');
INSERT INTO public.versions VALUES ('01a2ac99-c199-7bac-bba4-b8c6329743d0', 1, 32, '{"goal":"Price the zeppelincompleted hangar","name":"completed"}');
INSERT INTO public.versions VALUES ('01a2ac99-c1dd-741b-8755-2f41ca2afa10', 1, 34, '{"goal":"Price the zeppelinfailed hangar","name":"failed"}');
INSERT INTO public.versions VALUES ('01a2ac99-c199-7bac-bba4-b8c6329743d0', 2, 40, '{"goal":"Price the zeppelincompleted hangar","name":"completed","summary":"Two quotes are in"}');
INSERT INTO public.versions VALUES ('01a2ac99-c4bb-7473-96e7-31eb787393b8', 1, 44, '{"goal":"Price the zeppelindeclined hangar","name":"declined","target_agent":"builder"}');
INSERT INTO public.versions VALUES ('01a2ac99-c51d-7bbb-9558-32b03ac4076a', 1, 46, '{"goal":"Price the zeppelincancelled hangar","name":"cancelled"}');
INSERT INTO public.versions VALUES ('01a2ac99-c5a6-7325-96f8-5a1572050eba', 1, 48, '{"goal":"Price the zeppelinsuperseded hangar","name":"superseded","constraints":["Keep the doors"]}');
INSERT INTO public.versions VALUES ('01a2ac99-c5ed-77b2-8aeb-b80cf89f2b23', 1, 50, '{"goal":"Price the zeppelinsuccessor hangar","name":"successor","citations":[{"ref":"01a2ac99-c199-7bac-bba4-b8c6329743d0","kind":"handoff"}]}');
INSERT INTO public.versions VALUES ('01a2ac99-c68c-7552-89d4-5e320bb2ea04', 1, 51, '{"goal":"Paint the zeppelindelegated hangar","summary":"Paint the zeppelindelegated hangar"}');
INSERT INTO public.versions VALUES ('01a2ac99-caef-7ef8-9311-698fe41b5e04', 1, 69, '{"goal":"Fit out the zeppelinciting gondola","citations":[{"ref":"89e215de-1f0a-4e35-b168-8c7abbc4fec7","kind":"memory"}]}');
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
