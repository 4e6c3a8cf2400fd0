-- A stale one stays in view, unless it quotes text that has since been restricted.
CREATE OR REPLACE VIEW derived.meta_reviews AS
SELECT venue, paper_id, step AS kind, value, run_id, model_version,
    failed_since OR result.subject_hash <> subjects.subject_hash AS stale
FROM derived.current result
JOIN derived.subjects USING (venue, subject, paper_id)
JOIN core.venues USING (venue)
WHERE subjects.kind = 'forum'
  AND (step = 'digest' OR step = 'draft' AND venues.settings -> 'drafts' <> 'false')
  AND (result.subject_hash = subjects.subject_hash OR NOT EXISTS (
    SELECT FROM jsonb_path_query(value, 'strict $.**.quotations[*].text', silent => true) quoted
    WHERE NOT EXISTS (
        SELECT FROM (
            SELECT venue, paper_id, text FROM core.review_versions
            UNION ALL SELECT venue, paper_id, text FROM core.open_replies
            UNION ALL SELECT venue, paper_id, abstract FROM core.papers
        ) known
        WHERE (known.venue, known.paper_id) = (result.venue, result.paper_id)
          AND strpos(known.text, quoted #>> '{}') > 0
    )
));

CREATE OR REPLACE VIEW analytics.meta_reviews AS
SELECT venue, paper_id, kind, value ->> 'text' AS text, run_id, model_version, stale,
    kind = 'draft' AS machine_written, value -> 'labels' AS reviewer_labels
FROM derived.meta_reviews;

CREATE OR REPLACE VIEW analytics.digest_entries AS
SELECT venue, paper_id, listed.entry::integer, fields.*, run_id, model_version, stale
FROM derived.meta_reviews,
jsonb_array_elements(value -> 'entries') WITH ORDINALITY listed (body, entry),
jsonb_to_record(body) AS fields (part text, heading text, topic text, reviewers text[])
WHERE kind = 'digest';

CREATE OR REPLACE VIEW analytics.digest_quotations AS
SELECT
    venue, paper_id, listed.entry::integer, position::integer, role, speaker, review_id, reply_id,
    text, start AS start_offset, "end" AS end_offset, run_id, model_version, stale
FROM derived.meta_reviews,
jsonb_array_elements(value -> 'entries') WITH ORDINALITY listed (body, entry),
jsonb_array_elements(body -> 'quotations') WITH ORDINALITY quoted (quotation, position),
jsonb_to_record(quotation) AS fields (
    role text, speaker text, review_id text, reply_id text, text text, start integer, "end" integer
)
WHERE kind = 'digest';

CREATE OR REPLACE VIEW analytics.draft_sentences AS
SELECT venue, paper_id, listed.sentence::integer, fields.*, run_id, model_version, stale
FROM derived.meta_reviews,
jsonb_array_elements(value -> 'sentences') WITH ORDINALITY listed (body, sentence),
jsonb_to_record(body) AS fields (
    paragraph integer, origin text, text text, entailment double precision, facts text[]
)
WHERE kind = 'draft';

CREATE OR REPLACE VIEW analytics.draft_evidence AS
SELECT
    venue, paper_id, listed.sentence::integer, review_id, text, start AS start_offset,
    "end" AS end_offset, run_id, model_version, stale
FROM derived.meta_reviews,
jsonb_array_elements(value -> 'sentences') WITH ORDINALITY listed (body, sentence),
jsonb_to_recordset(body -> 'quotations') AS fields (
    review_id text, text text, start integer, "end" integer
)
WHERE kind = 'draft';
