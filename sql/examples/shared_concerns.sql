-- Concerns that several reviewers of a paper raise, with the first quotation of each.
SELECT venue, paper_id, cardinality(reviewers) AS reviewers, text
FROM digest_entries JOIN digest_quotations USING (venue, paper_id, entry)
WHERE part = 'concern' AND cardinality(reviewers) > 1 AND position = 1
ORDER BY reviewers DESC, venue, paper_id, entry
