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

-- Results that quote a review. Stale ones stay in view while the text that they quote does.
CREATE OR REPLACE VIEW derived.review_results AS
SELECT
    result.venue, result.paper_id, review_id, reviewer, step, value, run_id, model_version,
    subject_hash, text_hash, failed_since
FROM derived.current result
JOIN core.reviews ON (reviews.venue, reviews.paper_id, reviews.review_id)
    = (result.venue, result.paper_id, value ->> 'review_id')
WHERE left(subject_hash, 32) = text_hash OR EXISTS (
    SELECT FROM core.review_versions known
    WHERE (known.venue, known.paper_id, known.text_hash)
        = (result.venue, result.paper_id, left(subject_hash, 32))
);

CREATE OR REPLACE VIEW analytics.comments AS
SELECT
    venue, paper_id, review_id, reviewer, fields.*,
    run_id, model_version, failed_since OR subject_hash <> text_hash AS stale
FROM derived.review_results,
jsonb_to_recordset(value -> 'comments') AS fields (
    position integer, text text, aspect text, criticism boolean, localized boolean,
    suggestion boolean, problem boolean, positive_tone boolean, status text,
    section text, after_rebuttal boolean, start_offset integer, end_offset integer
)
WHERE step = 'comments';

CREATE OR REPLACE VIEW analytics.comment_sentences AS
SELECT
    venue, paper_id, review_id, (comment -> 'position')::integer AS position,
    substr(
        comment ->> 'text', start_offset - (comment -> 'start_offset')::integer + 1,
        end_offset - start_offset
    ) AS text,
    fields.*, run_id, model_version, failed_since OR subject_hash <> text_hash AS stale
FROM derived.review_results,
jsonb_array_elements(value -> 'comments') comment,
jsonb_to_recordset(comment -> 'sentences') AS fields (
    aspect text, criticism boolean, localized boolean, suggestion boolean, problem boolean,
    positive_tone boolean, status text, start_offset integer, end_offset integer
)
WHERE step = 'comments';

CREATE OR REPLACE VIEW analytics.anchors AS
SELECT
    venue, paper_id, review_id, fields.*, run_id, model_version,
    failed_since OR subject_hash <> result.text_hash || coalesce(paper_texts.text_hash, '') AS stale
FROM derived.review_results result
LEFT JOIN core.paper_texts USING (venue, paper_id),
jsonb_to_recordset(value -> 'anchors') AS fields (
    position integer, kind text, target text, text text, resolution text, found_in text
)
WHERE step = 'anchors';

CREATE OR REPLACE VIEW analytics.reviewer_localization AS
SELECT venue, subject AS reviewer, fields.*, run_id, model_version,
    failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result
JOIN derived.subjects USING (venue, subject),
jsonb_to_record(value) AS fields (
    criticisms integer, localized integer, localized_share double precision, band text,
    interval_low double precision, interval_high double precision, pooled_share double precision,
    review_count integer, linked boolean, suggestion_share double precision,
    positive_share double precision, aspects text[], mean_words double precision,
    length_ratio double precision, not_english integer, label_errors jsonb
)
WHERE step = 'localize' AND kind = 'reviewer';

-- Few reviewers have duplicates. The last condition is an index's, and the LIMIT keeps the planner
-- from hashing every reviewer's reviews.
CREATE OR REPLACE VIEW analytics.duplicate_reviews AS
SELECT venue, fields.*, subject AS reviewer, run_id, model_version,
    failed_since OR subject_hash <> reviews_hash AS stale
FROM derived.current result, LATERAL (
    SELECT reviews_hash FROM core.review_sets written
    WHERE (written.venue, written.reviewer) = (result.venue, result.subject) LIMIT 1
) present,
jsonb_to_recordset(value -> 'duplicates') AS fields (
    paper_id text, review_id text, other_paper_id text, other_review_id text,
    similarity double precision
)
WHERE step = 'localize' AND value @> '{"duplicates": [{}]}';
