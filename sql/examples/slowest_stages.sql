-- Where the time goes.
SELECT stage, count(*) AS runs, sum(items_done) AS items,
    round(extract(epoch FROM sum(finished_at - started_at)), 1) AS seconds
FROM runs WHERE status = 'done' GROUP BY stage ORDER BY seconds DESC
