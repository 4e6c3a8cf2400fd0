-- Each paper's ratings as they stood at one moment.
SELECT venue, paper_id, array_agg(rating ORDER BY rating) AS ratings
FROM review_history
WHERE tstzrange(valid_from, valid_to) @> timestamptz '2026-02-15 00:00 UTC'
GROUP BY venue, paper_id ORDER BY venue, paper_id
