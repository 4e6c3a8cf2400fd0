CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA raw;
CREATE SCHEMA core;
CREATE SCHEMA derived;
CREATE SCHEMA audit;
CREATE SCHEMA analytics;

-- audit ------------------------------------------------------------------------------------

CREATE TABLE audit.runs (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id text NOT NULL,
    venue text NOT NULL,
    stage text NOT NULL,
    status text NOT NULL DEFAULT 'running'
        CHECK (status IN ('running', 'done', 'failed', 'killed')),
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    items_done integer NOT NULL DEFAULT 0,
    items_failed integer NOT NULL DEFAULT 0,
    error text,
    code_version text NOT NULL,
    peak_memory_mb integer
);
CREATE INDEX ON audit.runs (venue, stage, id);

CREATE TABLE audit.quarantine (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    stage_run integer NOT NULL REFERENCES audit.runs,
    place text NOT NULL,
    reason text NOT NULL,
    key text,
    content text NOT NULL
);
CREATE INDEX ON audit.quarantine (stage_run);

-- Where an interrupted sweep goes on from.
CREATE TABLE audit.checkpoints (
    venue text PRIMARY KEY,
    state jsonb NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE audit.models (
    task text NOT NULL,
    version text NOT NULL,
    origin text NOT NULL CHECK (origin IN ('bundled', 'trained')),
    data_hash text NOT NULL,
    code_version text NOT NULL,
    scores jsonb NOT NULL,
    card text NOT NULL,
    -- Kept here so that a worker needs no disk in common with the trainer.
    weights bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (task, version)
);

-- Papers are named by a hash of their title, which holds across venue names and sources.
CREATE TABLE audit.training_papers (
    task text NOT NULL,
    version text NOT NULL,
    paper_key text NOT NULL,
    PRIMARY KEY (task, version, paper_key),
    FOREIGN KEY (task, version) REFERENCES audit.models
);

-- A task's model in use is that of its last row. A null version is the bundled model.
CREATE TABLE audit.promotions (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task text NOT NULL,
    version text,
    action text NOT NULL CHECK (action IN ('promote', 'rollback')),
    reason text NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (task, version) REFERENCES audit.models
);

CREATE TABLE audit.evaluations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id text NOT NULL,
    study text NOT NULL,
    setting jsonb NOT NULL,
    scores jsonb NOT NULL,
    code_version text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- core -------------------------------------------------------------------------------------

CREATE TABLE core.venues (
    venue text PRIMARY KEY,
    source text NOT NULL CHECK (source IN ('openreview', 'file')),
    state text NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'paused', 'closed')),
    added_at timestamptz NOT NULL DEFAULT now(),
    loaded_at timestamptz,
    -- What the rest of core was built with; a change to either builds it again.
    form jsonb,
    settings jsonb
);

CREATE TABLE core.papers (
    venue text NOT NULL,
    paper_id text NOT NULL,
    number integer,
    title text NOT NULL,
    abstract text NOT NULL,
    track text,
    status text NOT NULL,
    decision text,
    accepted boolean,
    decided_at timestamptz,
    decision_known_since timestamptz,
    meta_review text,
    paper_key text NOT NULL,
    -- Covers all that a model may see of the paper, and so none of its outcome.
    content_hash text NOT NULL,
    PRIMARY KEY (venue, paper_id)
);

CREATE TABLE core.paper_texts (
    venue text NOT NULL,
    paper_id text NOT NULL,
    sections jsonb NOT NULL,
    text_hash text NOT NULL,
    PRIMARY KEY (venue, paper_id)
);

CREATE TABLE core.review_versions (
    venue text NOT NULL,
    paper_id text NOT NULL,
    review_id text NOT NULL,
    reviewer text NOT NULL,
    linked boolean NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    sections jsonb NOT NULL,
    rating double precision,
    rating_normalised double precision,
    rating_original text,
    confidence double precision,
    confidence_normalised double precision,
    subscores jsonb NOT NULL,
    created_at timestamptz,
    text_hash text NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz
);
CREATE INDEX ON core.review_versions (venue, paper_id);
CREATE UNIQUE INDEX ON core.review_versions (venue, review_id, paper_id) WHERE valid_to IS NULL;
CREATE VIEW core.reviews AS SELECT * FROM core.review_versions WHERE valid_to IS NULL;

CREATE TABLE core.replies (
    venue text NOT NULL,
    paper_id text NOT NULL,
    reply_id text NOT NULL,
    speaker text NOT NULL,
    reviewer text,
    parent_id text,
    text text NOT NULL,
    confidential boolean NOT NULL,
    created_at timestamptz,
    PRIMARY KEY (venue, paper_id, reply_id)
);

-- The one table of core that holds names and addresses.
CREATE TABLE core.roles (
    venue text NOT NULL,
    paper_id text,
    role text NOT NULL,
    pseudonym text NOT NULL,
    person_id text NOT NULL,
    name text,
    email text
);
CREATE INDEX ON core.roles (venue, paper_id);

CREATE TABLE core.deadlines (
    venue text NOT NULL,
    name text NOT NULL,
    due timestamptz NOT NULL,
    PRIMARY KEY (venue, name)
);

-- Records of raw that are kept out of core until they, or the venue's settings, are corrected.
CREATE TABLE core.held (
    venue text NOT NULL,
    paper_id text NOT NULL,
    key text NOT NULL,
    reason text NOT NULL
);
CREATE INDEX ON core.held (venue, paper_id);

-- raw --------------------------------------------------------------------------------------

CREATE TABLE raw.records (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue text NOT NULL,
    key text NOT NULL,
    paper_id text,
    layout text NOT NULL,
    -- json, not jsonb: it keeps the order of a form's fields, and escaped NUL characters.
    body json NOT NULL,
    body_hash text NOT NULL,
    modified_at timestamptz,
    deleted boolean NOT NULL,
    valid_from timestamptz NOT NULL,
    fetched_at timestamptz NOT NULL,
    origin text NOT NULL,
    run_id text NOT NULL
);
CREATE INDEX ON raw.records (venue, paper_id, id);

-- Compressing text, or cutting it into TOAST chunks, would take longer than the rest of a load.
ALTER TABLE raw.records ALTER body SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
ALTER TABLE core.review_versions ALTER text SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);

CREATE TABLE raw.pseudonym_key (key text NOT NULL);
INSERT INTO raw.pseudonym_key VALUES (gen_random_uuid()::text || gen_random_uuid()::text);

-- derived ----------------------------------------------------------------------------------

CREATE TABLE derived.results (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue text NOT NULL,
    step text NOT NULL,
    subject text NOT NULL,
    paper_id text,
    -- The subject's own inputs, and those together with the venue-wide ones.
    subject_hash text NOT NULL,
    input_hash text NOT NULL,
    model_version text NOT NULL,
    run_id text NOT NULL,
    value jsonb,
    embedding vector,
    error text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON derived.results (venue, step, subject, input_hash, model_version);
CREATE UNIQUE INDEX ON derived.results (venue, step, subject, input_hash, model_version)
    WHERE error IS NULL;

-- When each result became its subject's current one.
CREATE TABLE derived.log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue text NOT NULL,
    step text NOT NULL,
    subject text NOT NULL,
    result_id bigint NOT NULL REFERENCES derived.results,
    failed boolean NOT NULL,
    run_id text NOT NULL,
    since timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON derived.log (venue, step, subject, id);
CREATE INDEX ON derived.log (result_id);

CREATE FUNCTION audit.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%.% is append-only', TG_TABLE_SCHEMA, TG_TABLE_NAME;
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON raw.records
    EXECUTE FUNCTION audit.refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON derived.results
    EXECUTE FUNCTION audit.refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON derived.log
    EXECUTE FUNCTION audit.refuse_rewrite();

-- The analyst ------------------------------------------------------------------------------

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'reviewagg_analyst') THEN
        CREATE ROLE reviewagg_analyst;
    END IF;
    IF NOT pg_has_role('reviewagg_analyst', 'USAGE') THEN
        GRANT reviewagg_analyst TO CURRENT_USER;
    END IF;
END $$;
GRANT USAGE ON SCHEMA analytics TO reviewagg_analyst;
ALTER DEFAULT PRIVILEGES IN SCHEMA analytics GRANT SELECT ON TABLES TO reviewagg_analyst;

-- `reviewagg sql` goes through these. After SET ROLE a query could take the role off again;
-- inside a function that the analyst owns, it cannot.
CREATE FUNCTION audit.analyst_rows(query text) RETURNS SETOF json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = analytics, public AS $$
DECLARE found_row record;
BEGIN
    FOR found_row IN EXECUTE query LOOP
        RETURN NEXT row_to_json(found_row);
    END LOOP;
END $$;

CREATE FUNCTION audit.analyst_columns(query text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = analytics, public AS $$
DECLARE unread refcursor := 'analyst_columns';
BEGIN
    OPEN unread FOR EXECUTE query;
END $$;

GRANT CREATE ON SCHEMA audit TO reviewagg_analyst;
ALTER FUNCTION audit.analyst_rows OWNER TO reviewagg_analyst;
ALTER FUNCTION audit.analyst_columns OWNER TO reviewagg_analyst;
REVOKE CREATE ON SCHEMA audit FROM reviewagg_analyst;
