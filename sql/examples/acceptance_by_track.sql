-- Each track's decisions so far, and how many more acceptances the predictions expect.
SELECT venue, track, count(*) AS papers, count(*) FILTER (WHERE accepted) AS accepted,
    round(sum(accept_probability) FILTER (WHERE status = 'under_review')::numeric, 1) AS expected
FROM papers LEFT JOIN predictions USING (venue, paper_id)
GROUP BY venue, track ORDER BY venue, track
