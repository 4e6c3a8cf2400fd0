-- The five papers whose abstracts are nearest to that of paper 1, by pgvector's cosine distance.
WITH abstracts AS (
    SELECT venue, number, title, embedding, model_version
    FROM embeddings JOIN papers USING (venue, paper_id) WHERE kind = 'abstract'
)
SELECT venue, nearest.* FROM abstracts own, LATERAL (
    SELECT number, title, round((1 - (embedding <=> own.embedding))::numeric, 3) AS similarity
    FROM abstracts
    WHERE (venue, model_version) = (own.venue, own.model_version) AND number <> own.number
    ORDER BY similarity DESC LIMIT 5
) nearest
WHERE own.number = 1
