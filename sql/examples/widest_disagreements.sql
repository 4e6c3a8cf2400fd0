-- The ten papers whose ratings lie furthest apart.
SELECT venue, number, papers.title, min(rating) AS lowest, max(rating) AS highest
FROM papers JOIN reviews USING (venue, paper_id)
WHERE rating IS NOT NULL GROUP BY venue, paper_id, number, papers.title
ORDER BY max(rating_normalised) - min(rating_normalised) DESC, venue, number LIMIT 10
