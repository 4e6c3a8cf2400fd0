ALTER TABLE audit.runs ADD shard text, ADD runtimes text[] NOT NULL DEFAULT '{}',
    ADD model_seconds double precision;
ALTER TABLE derived.results ADD runtime text;

CREATE INDEX ON derived.results (venue) WHERE step = 'localize' AND value @> '{"duplicates": [{}]}';
CREATE INDEX ON core.review_versions (venue, reviewer) WHERE valid_to IS NULL;

ALTER TABLE core.venues ADD closed_at timestamptz;
UPDATE core.venues SET closed_at = now() WHERE state = 'closed';

CREATE TABLE audit.checks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue text NOT NULL,
    run_id text NOT NULL,
    measure text NOT NULL,
    value double precision NOT NULL,
    passed boolean NOT NULL,
    detail text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON audit.checks (venue, measure, id);

CREATE TABLE audit.alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue text NOT NULL,
    run_id text NOT NULL,
    message text NOT NULL,
    status text NOT NULL CHECK (status IN ('waiting', 'sent', 'no_recipient')),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE audit.erasures (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('venue', 'person', 'retention')),
    -- Null for a person, whom the record must not name.
    venue text,
    reason text NOT NULL,
    deleted_rows jsonb NOT NULL,
    erased_by text NOT NULL DEFAULT session_user,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- Keyed hashes of what was erased, so that no later load brings it back.
CREATE TABLE raw.erased (digest text PRIMARY KEY);

-- Only the administrator has the right to delete at all. This also stops their slips.
CREATE OR REPLACE FUNCTION audit.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_user = 'reviewagg_admin' AND current_setting('reviewagg.erasing', true) = 'on' THEN
        RETURN NEW;
    END IF;
    RAISE EXCEPTION '%.% is append-only', TG_TABLE_SCHEMA, TG_TABLE_NAME;
END $$;
CREATE TRIGGER closed BEFORE UPDATE ON audit.runs
    FOR EACH ROW WHEN (OLD.status <> 'running') EXECUTE FUNCTION audit.refuse_rewrite();
CREATE TRIGGER closed BEFORE UPDATE ON audit.deliveries
    FOR EACH ROW WHEN (OLD.status <> 'sending') EXECUTE FUNCTION audit.refuse_rewrite();
CREATE TRIGGER closed BEFORE UPDATE ON audit.alerts
    FOR EACH ROW WHEN (OLD.status <> 'waiting') EXECUTE FUNCTION audit.refuse_rewrite();

-- Only a table's owner may analyse it. Without statistics, the queries that follow a large load
-- are planned for empty tables.
CREATE FUNCTION core.refresh_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    ANALYZE core.papers (venue, paper_id), core.replies (venue, paper_id),
        core.roles (venue, paper_id, role),
        core.review_versions (venue, paper_id, review_id, reviewer, valid_to);
END $$;

CREATE FUNCTION derived.refresh_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    ANALYZE derived.log, derived.results (id, venue, step, subject, paper_id);
END $$;
