-- Undecided papers with fewer reviews than assigned reviewers.
SELECT venue, number, review_count, count(*) AS assigned
FROM papers JOIN assignments USING (venue, paper_id)
WHERE role = 'reviewer' AND status = 'under_review'
GROUP BY venue, paper_id, number, review_count HAVING count(*) > review_count ORDER BY venue, number
