-- Paper 1's chance of acceptance, with the inputs, run, code and model behind it.
SELECT venue, paper_id, accept_probability, input_hash, run_id, runs.code_version,
    predictions.model_version, data_hash AS training_data_hash
FROM predictions
JOIN papers USING (venue, paper_id)
JOIN lineage USING (venue, paper_id, run_id)
JOIN runs USING (venue, run_id)
LEFT JOIN models ON strpos(predictions.model_version, models.model_version) > 0
WHERE number = 1 AND step = 'predict' AND stage = 'predict'
