-- name: PutFeedback :one
-- The run is locked first, in the order that deleting it takes.
INSERT INTO feedback (tenant, run_id, ranker, retry, passed, solution)
SELECT r.tenant, r.id, r.ranker, r.retry, @passed, @solution FROM runs r WHERE r.tenant = @tenant AND r.id = @id FOR NO KEY UPDATE
ON CONFLICT (tenant, run_id) DO UPDATE
SET passed = excluded.passed, solution = coalesce(nullif(excluded.solution, ''), feedback.solution)
RETURNING ranker, retry, (xmax = 0)::boolean AS first;

-- name: PassCounts :many
SELECT ranker, retry, count(*) AS runs, count(*) FILTER (WHERE passed) AS passed
FROM feedback WHERE tenant = @tenant GROUP BY ranker, retry ORDER BY ranker;

-- name: ListLabelled :many
SELECT r.id FROM runs r
WHERE r.tenant = @tenant AND r.id IN (
    SELECT f.run_id FROM feedback f WHERE f.tenant = @tenant AND f.passed AND f.solution <> ''
    UNION ALL
    SELECT failing.id FROM runs failing WHERE failing.tenant = @tenant AND failing.failed_cases > 0
)
ORDER BY coalesce(r.position, r.id) DESC LIMIT @row_limit;
