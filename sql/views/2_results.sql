CREATE OR REPLACE VIEW analytics.embeddings AS
SELECT
    venue, result.paper_id, kind, value ->> 'review_id' AS review_id, embedding,
    (value -> 'tokens')::integer AS tokens, (value -> 'tokens_read')::integer AS tokens_read,
    run_id, model_version, failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result
JOIN derived.subjects USING (venue, subject, paper_id)
WHERE step = 'embed' AND kind IN ('title', 'abstract', 'review') AND embedding IS NOT NULL;

CREATE OR REPLACE VIEW analytics.predictions AS
SELECT
    venue, paper_id, fields.*,
    coalesce((venues.settings -> 'hide_predictions_from_area_chairs')::boolean, false)
        AS hidden_from_area_chairs,
    run_id, model_version, failed_since OR subject_hash <> content_hash AS stale
FROM derived.current
JOIN core.papers USING (venue, paper_id)
JOIN core.venues USING (venue),
jsonb_to_record(value) AS fields (
    accept_probability double precision, verdict text, provisional boolean,
    error_rate double precision, basis text, reasons text[]
)
WHERE step = 'predict';

-- The decision is compared here and not in the stage, which never reads it.
CREATE OR REPLACE VIEW analytics.flags AS
SELECT venue, paper_id, fields.*, run_id, model_version,
    failed_since OR subject_hash <> content_hash AS stale
FROM derived.current
JOIN core.papers USING (venue, paper_id),
jsonb_to_recordset(value -> 'flags') AS fields (flag text, review_id text, detail text)
WHERE step = 'predict'
UNION ALL
SELECT
    venue, paper_id, 'decision_against_prediction', NULL,
    format('The decision is "%s", while the reviews pointed clearly to %s.', decision,
        CASE WHEN accepted THEN 'rejection' ELSE 'acceptance' END),
    run_id, model_version, stale
FROM analytics.predictions JOIN core.papers USING (venue, paper_id)
WHERE status = 'decided'
  AND verdict = CASE accepted WHEN true THEN 'likely_reject' WHEN false THEN 'likely_accept' END;

CREATE OR REPLACE VIEW analytics.prediction_outcomes AS
SELECT
    papers.venue, papers.paper_id, fields.*, accepted,
    (fields.accept_probability >= 0.5) = accepted AS correct,
    EXISTS (
        SELECT FROM audit.training_papers trained
        WHERE (trained.version, trained.paper_key) = (earlier.model_version, papers.paper_key)
    ) AS trained_on,
    earlier.since AS predicted_at, decision_known_since, earlier.run_id, earlier.model_version
FROM core.papers
CROSS JOIN LATERAL (
    SELECT result.value, result.model_version, result.run_id, log.since
    FROM derived.log JOIN derived.results result ON result.id = log.result_id
    WHERE (log.venue, log.step, log.subject) = (papers.venue, 'predict', papers.paper_id)
      AND NOT log.failed AND log.since < decision_known_since
    ORDER BY log.id DESC LIMIT 1
) earlier,
jsonb_to_record(earlier.value) AS fields (
    accept_probability double precision, verdict text, provisional boolean
)
WHERE status = 'decided' AND accepted IS NOT NULL;

CREATE OR REPLACE VIEW analytics.calibrated_scores AS
SELECT venue, paper_id, fields.*, run_id, model_version,
    failed_since OR subject_hash <> content_hash AS stale
FROM derived.current
JOIN core.papers USING (venue, paper_id),
jsonb_to_record(value) AS fields (
    calibrated_rating double precision, interval_low double precision,
    interval_high double precision
)
WHERE step = 'calibrate' AND value IS NOT NULL;

CREATE OR REPLACE VIEW analytics.reviewer_leniency AS
SELECT venue, subject AS reviewer, fields.*, run_id, model_version,
    failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result
JOIN derived.subjects USING (venue, subject),
jsonb_to_record(value) AS fields (
    review_count integer, leniency double precision, interval_low double precision,
    interval_high double precision
)
WHERE step = 'leniency' AND kind = 'reviewer' AND value IS NOT NULL;

-- A stale result stays in view, unless it quotes text that a setting has since restricted.
CREATE OR REPLACE VIEW derived.digests AS
SELECT venue, paper_id, value, run_id, model_version,
    failed_since OR subject_hash <> content_hash AS stale
FROM derived.current JOIN core.papers USING (venue, paper_id)
WHERE step = 'digest' AND (subject_hash = content_hash OR NOT EXISTS (
    SELECT FROM jsonb_to_recordset(value -> 'quotations') AS quoted (text text)
    WHERE NOT EXISTS (
        SELECT FROM core.review_versions known
        WHERE (known.venue, known.paper_id) = (papers.venue, papers.paper_id)
          AND strpos(known.text, quoted.text) > 0
    )
));

CREATE OR REPLACE VIEW analytics.meta_reviews AS
SELECT venue, paper_id, 'digest' AS kind, value ->> 'text' AS text, run_id, model_version, stale
FROM derived.digests;

CREATE OR REPLACE VIEW analytics.digest_quotations AS
SELECT
    venue, paper_id, position::integer, quotation ->> 'review_id' AS review_id,
    quotation ->> 'text' AS text, run_id, model_version, stale
FROM derived.digests,
jsonb_array_elements(value -> 'quotations') WITH ORDINALITY quoted (quotation, position);

CREATE OR REPLACE VIEW analytics.comments AS
SELECT
    result.venue, result.paper_id, review_id, fields.*,
    run_id, model_version, failed_since OR subject_hash <> text_hash AS stale
FROM derived.current result
JOIN core.reviews ON (reviews.venue, reviews.paper_id, reviews.review_id)
    = (result.venue, result.paper_id, value ->> 'review_id'),
jsonb_to_recordset(value -> 'comments') AS fields (
    position integer, text text, aspect text, criticism boolean, localized boolean,
    suggestion boolean, problem boolean, positive_tone boolean,
    start_offset integer, end_offset integer
)
WHERE step = 'comments' AND (subject_hash = text_hash OR EXISTS (
    SELECT FROM core.review_versions known
    WHERE (known.venue, known.paper_id, known.text_hash)
        = (result.venue, result.paper_id, subject_hash)
));

CREATE OR REPLACE VIEW analytics.reviewer_localization AS
SELECT venue, subject AS reviewer, fields.*, run_id, model_version,
    failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result
JOIN derived.subjects USING (venue, subject),
jsonb_to_record(value) AS fields (
    criticisms integer, localized integer, localized_share double precision, band text,
    pooled_share double precision, review_count integer
)
WHERE step = 'localize' AND kind = 'reviewer';
