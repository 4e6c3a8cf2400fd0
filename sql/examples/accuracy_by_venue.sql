-- Predictions made before the decision was known, on papers that the model was not trained on.
SELECT venue, count(*) AS papers, round(avg(correct::int), 3) AS accuracy,
    round(greatest(avg(accepted::int), 1 - avg(accepted::int)), 3) AS constant_guess
FROM prediction_outcomes WHERE NOT trained_on GROUP BY venue ORDER BY venue
