-- What reviewers criticise, and how often they say where, by the model's labels.
SELECT venue, aspect, count(*) AS criticisms, round(avg(localized::int), 2) AS localized_share
FROM comments WHERE criticism GROUP BY venue, aspect ORDER BY venue, criticisms DESC
