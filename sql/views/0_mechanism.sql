-- What authors and reviewers said in the open before the decision was written.
CREATE OR REPLACE VIEW core.open_replies AS
SELECT replies.* FROM core.replies JOIN core.papers USING (venue, paper_id)
WHERE speaker IN ('author', 'reviewer') AND NOT confidential
  AND coalesce(replies.created_at < decided_at, true);

-- A paper with its reviewers' names, which meta-reviews are screened for.
CREATE OR REPLACE VIEW core.panels AS
SELECT venue, paper_id, names, content_hash || md5(names::text) AS panel_hash
FROM core.papers, LATERAL (
    SELECT ARRAY(
        SELECT DISTINCT concat_ws(' ', name, person_id) FROM core.roles
        WHERE (roles.venue, roles.paper_id, role) = (papers.venue, papers.paper_id, 'reviewer')
        ORDER BY 1
    ) AS names
) panel;

-- Each review's ratings in order, without the edits that left the rating as it was.
CREATE OR REPLACE VIEW core.rating_changes AS
SELECT venue, paper_id, review_id, array_agg(rating ORDER BY valid_from, valid_to) AS ratings
FROM (
    SELECT venue, paper_id, review_id, rating, valid_from, valid_to, lag(rating) OVER (
        PARTITION BY venue, paper_id, review_id ORDER BY valid_from, valid_to
    ) AS before
    FROM core.review_versions WHERE rating IS NOT NULL
) versions
WHERE rating IS DISTINCT FROM before GROUP BY venue, paper_id, review_id;

-- All that each reviewer wrote.
CREATE OR REPLACE VIEW core.review_sets AS
SELECT venue, reviewer, md5(string_agg(text_hash, '' ORDER BY text_hash)) AS reviews_hash
FROM core.reviews GROUP BY venue, reviewer;

-- What a stage can work on, and the hash of each subject's inputs.
CREATE OR REPLACE VIEW derived.subjects AS
SELECT venue, 'paper' AS kind, paper_id AS subject, paper_id, content_hash AS subject_hash
FROM core.papers
UNION ALL
SELECT venue, 'panel', 'panel:' || paper_id, paper_id, panel_hash FROM core.panels
UNION ALL
SELECT venue, 'forum', 'forum:' || paper_id, paper_id, md5(concat(
    panel_hash,
    (SELECT string_agg(md5(row(reply_id, parent_id, reviewer, text)::text), '' ORDER BY reply_id)
     FROM core.open_replies said WHERE (said.venue, said.paper_id) = (panels.venue, panels.paper_id)),
    (SELECT string_agg(ratings::text, '' ORDER BY review_id)
     FROM core.rating_changes rated
     WHERE (rated.venue, rated.paper_id) = (panels.venue, panels.paper_id))
))
FROM core.panels
UNION ALL
SELECT venue, 'title', 'title:' || paper_id, paper_id, md5(title) FROM core.papers
UNION ALL
SELECT venue, 'abstract', 'abstract:' || paper_id, paper_id, md5(abstract) FROM core.papers
UNION ALL
SELECT venue, 'work', 'work:' || paper_id, paper_id, md5(title) || md5(abstract) FROM core.papers
UNION ALL
SELECT venue, 'manuscript', 'manuscript:' || paper_id, paper_id,
    concat(md5(title), md5(abstract), text_hash)
FROM core.papers LEFT JOIN core.paper_texts USING (venue, paper_id)
UNION ALL
SELECT venue, 'review', 'review:' || paper_id || '/' || review_id, paper_id, text_hash
FROM core.reviews
UNION ALL
SELECT
    venue, 'review_with_paper', 'review_with_paper:' || paper_id || '/' || review_id, paper_id,
    reviews.text_hash || coalesce(paper_texts.text_hash, '')
FROM core.reviews LEFT JOIN core.paper_texts USING (venue, paper_id)
UNION ALL
SELECT venue, 'reviewer', reviewer, NULL, reviews_hash FROM core.review_sets;

-- Each subject's last good result.
CREATE OR REPLACE VIEW derived.current AS
SELECT
    result.id, result.venue, result.step, result.subject, result.paper_id, result.subject_hash,
    result.input_hash, result.model_version, result.run_id, result.value, result.embedding,
    result.error, result.created_at,
    log.since,
    EXISTS (
        SELECT FROM derived.log later
        WHERE (later.venue, later.step, later.subject) = (log.venue, log.step, log.subject)
          AND later.id > log.id
    ) AS failed_since,
    result.runtime
FROM derived.log
JOIN derived.results result ON result.id = log.result_id
WHERE NOT log.failed AND NOT EXISTS (
    SELECT FROM derived.log later
    WHERE (later.venue, later.step, later.subject) = (log.venue, log.step, log.subject)
      AND later.id > log.id AND NOT later.failed
);

-- A stage holds an advisory lock on its row's id for as long as its process lives.
CREATE OR REPLACE VIEW audit.killed_runs AS
SELECT id FROM audit.runs
WHERE status = 'running' AND NOT EXISTS (
    SELECT FROM pg_locks
    WHERE locktype = 'advisory' AND classid = 7201 AND objid = runs.id AND objsubid = 2
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
);

CREATE OR REPLACE VIEW audit.models_in_use AS
SELECT DISTINCT ON (task) task, version FROM audit.promotions ORDER BY task, id DESC;
