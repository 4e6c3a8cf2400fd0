-- A venue opens on its stated day, else with its first submission, else with the year in its id.
CREATE OR REPLACE VIEW core.openings AS
SELECT venue, stated, named_year, coalesce(stated, first_day) IS NOT NULL AS is_dated,
    coalesce(stated, first_day, make_date(named_year, 1, 1)) AS opened,
    coalesce((settings ->> 'in_background')::boolean, true) AS in_background
FROM core.venues, LATERAL (
    SELECT (settings ->> 'submitted')::date AS stated,
        substring(venues.venue FROM '(?<!\d)((?:19|20)\d\d)(?!\d)')::integer AS named_year,
        (min(submitted_at) AT TIME ZONE 'UTC')::date AS first_day
    FROM core.papers WHERE papers.venue = venues.venue
) dates;

-- For each venue, the other venues' papers that surely existed before it opened.
CREATE OR REPLACE VIEW core.backgrounds AS
WITH openings AS MATERIALIZED (SELECT * FROM core.openings)
SELECT own.venue, other.venue AS earlier_venue, paper_id, title, abstract, appeared,
    extract(year FROM appeared)::integer AS year,
    coalesce(accepted AND status = 'decided', false) AS published
FROM openings own
JOIN openings other ON other.venue <> own.venue AND other.in_background
JOIN core.papers ON papers.venue = other.venue
CROSS JOIN LATERAL coalesce(
    other.stated, (submitted_at AT TIME ZONE 'UTC')::date, make_date(other.named_year, 12, 31)
) AS appeared
WHERE appeared < own.opened AND (own.is_dated OR coalesce(other.named_year < own.named_year, true));

CREATE OR REPLACE VIEW derived.assessed AS
SELECT venue, paper_id, step, value, run_id, model_version,
    failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result JOIN derived.subjects USING (venue, subject, paper_id)
WHERE step IN ('abstract_graph', 'text_graphs', 'assessment', 'summary', 'constructive')
  AND value IS NOT NULL;

CREATE OR REPLACE VIEW derived.graphs AS
SELECT venue, paper_id, part.graph, part.body, run_id, model_version, stale
FROM derived.assessed, jsonb_each(value) part (graph, body)
WHERE step IN ('abstract_graph', 'text_graphs');

CREATE OR REPLACE VIEW analytics.graph_entities AS
SELECT venue, paper_id, graph, key AS entity, name, type, mentions,
    body -> 'sentences' ->> sentences[1] AS quotation, run_id, model_version, stale
FROM derived.graphs, jsonb_to_recordset(body -> 'entities') AS fields (
    key text, name text, type text, mentions text[], sentences integer[]
);

CREATE OR REPLACE VIEW analytics.graph_relations AS
SELECT venue, paper_id, graph, head, type, tail, probability,
    body -> 'sentences' ->> sentence AS quotation, run_id, model_version, stale
FROM derived.graphs, jsonb_to_recordset(body -> 'relations') AS fields (
    head text, type text, tail text, sentence integer, probability double precision
);

CREATE OR REPLACE VIEW analytics.background_papers AS
SELECT venue, earlier_venue, paper_id AS earlier_paper_id, title, year, published
FROM core.backgrounds;

CREATE OR REPLACE VIEW analytics.background_entities AS
SELECT held.venue, earlier_venue, earlier_paper_id, year, entity, name, type
FROM analytics.background_papers held JOIN analytics.graph_entities found
    ON (found.venue, found.paper_id, graph) = (earlier_venue, earlier_paper_id, 'abstract');

CREATE OR REPLACE VIEW analytics.background_relations AS
SELECT held.venue, earlier_venue, earlier_paper_id, year, head, type, tail
FROM analytics.background_papers held JOIN analytics.graph_relations found
    ON (found.venue, found.paper_id, graph) = (earlier_venue, earlier_paper_id, 'abstract');

CREATE OR REPLACE VIEW analytics.assessments AS
SELECT venue, paper_id, fields.*, value ->> 'basis' AS basis, run_id, model_version, stale
FROM derived.assessed, jsonb_to_recordset(value -> 'categories') AS fields (
    category text, score double precision, confidence double precision, comment text,
    learnt_from text
)
WHERE step = 'assessment';

CREATE OR REPLACE VIEW analytics.assessment_evidence AS
SELECT venue, paper_id, category, position::integer, fields.*, run_id, model_version, stale
FROM derived.assessed,
jsonb_to_recordset(value -> 'categories') AS listed (category text, evidence jsonb),
jsonb_array_elements(evidence) WITH ORDINALITY cited (body, position),
jsonb_to_record(body) AS fields (
    kind text, text text, quotation text, earlier_venue text, earlier_paper_id text
)
WHERE step = 'assessment';

CREATE OR REPLACE VIEW analytics.novelty_by_year AS
SELECT venue, paper_id, fields.*, run_id, model_version, stale
FROM derived.assessed, jsonb_to_recordset(value -> 'novelty') AS fields (
    background_year integer, new_entities integer, new_relations integer
)
WHERE step = 'assessment';

CREATE OR REPLACE VIEW analytics.paper_summaries AS
SELECT venue, paper_id, value ->> 'text' AS text,
    ARRAY(SELECT jsonb_array_elements_text(value -> 'quotations')) AS quotations,
    run_id, model_version, stale
FROM derived.assessed JOIN core.venues USING (venue)
WHERE step = 'summary' AND venues.settings -> 'drafts' <> 'false';

-- The text is cut from the review as it stands, so that none shows once it is restricted.
CREATE OR REPLACE VIEW analytics.constructive_sentences AS
SELECT reviews.venue, reviews.paper_id, review_id, substr(text, start + 1, "end" - start) AS text,
    start AS start_offset, "end" AS end_offset, run_id, model_version
FROM derived.assessed
JOIN core.reviews ON (reviews.venue, reviews.paper_id, review_id)
    = (assessed.venue, assessed.paper_id, value ->> 'review_id'),
jsonb_to_recordset(value -> 'sentences') AS fields (start integer, "end" integer)
WHERE step = 'constructive' AND NOT stale;
