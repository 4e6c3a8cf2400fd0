-- Ratings that changed after the authors first replied.
SELECT venue, paper_id, review_id, before.rating AS before, reviews.rating AS now
FROM reviews
JOIN (
    SELECT venue, paper_id, min(created_at) AS replied_at FROM replies
    WHERE speaker = 'author' GROUP BY venue, paper_id
) rebuttals USING (venue, paper_id)
JOIN review_history before USING (venue, paper_id, review_id)
WHERE before.valid_from <= replied_at AND before.valid_to > replied_at
  AND before.rating <> reviews.rating
ORDER BY venue, paper_id, review_id
