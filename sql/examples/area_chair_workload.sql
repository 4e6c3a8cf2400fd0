-- Each area chair's papers, and how many still lack a meta-review.
SELECT venue, person, count(*) AS papers,
    count(*) FILTER (WHERE status = 'under_review' AND real_meta_review IS NULL) AS to_write
FROM assignments JOIN papers USING (venue, paper_id)
WHERE role = 'area_chair' GROUP BY venue, person ORDER BY venue, to_write DESC
