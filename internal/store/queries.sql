-- name: Installation :one
SELECT id FROM installation;

-- name: InsertRun :exec
-- One statement, so one round trip and one commit. It is safe to repeat.
WITH new_pool AS (
    INSERT INTO pools (hash, examples, shown) VALUES (@pool, @pool_examples, @pool_shown)
    ON CONFLICT DO NOTHING
)
INSERT INTO runs (
    tenant, id, created_at, ranker, model, title, examples, selected, prompt_tokens, complete,
    pool, pool_offset, request, response
) VALUES (
    @tenant, @id, @created_at, @ranker, @model, @title, @examples, @selected, @prompt_tokens, @complete,
    @pool, @pool_offset, @request, @response
) ON CONFLICT DO NOTHING;

-- name: GetRun :one
SELECT r.created_at, r.pool_offset, r.request, r.response, p.examples, p.shown, f.passed, f.solution
FROM runs r
JOIN pools p ON p.hash = r.pool
LEFT JOIN feedback f ON f.tenant = r.tenant AND f.run_id = r.id
WHERE r.tenant = @tenant AND r.id = @id;

-- name: ListRuns :many
SELECT r.id, r.created_at, r.ranker, r.model, r.title, r.examples, r.selected, r.prompt_tokens, r.complete, f.passed
FROM runs r
LEFT JOIN feedback f ON f.tenant = r.tenant AND f.run_id = r.id AND f.run_id < @before
WHERE r.tenant = @tenant AND r.id < @before
ORDER BY r.id DESC
LIMIT @row_limit;

-- name: DeleteRun :many
DELETE FROM runs WHERE tenant = @tenant AND id = @id RETURNING pool;

-- name: DeleteOldRuns :many
DELETE FROM runs WHERE (tenant, id) IN (
    SELECT old.tenant, old.id FROM runs old WHERE old.created_at < @cutoff
    ORDER BY old.created_at LIMIT @row_limit FOR UPDATE SKIP LOCKED
) RETURNING pool;

-- name: LockPools :exec
SELECT 1 FROM pools WHERE hash = ANY(@hashes::bytea[]) ORDER BY hash FOR UPDATE;

-- name: DeleteUnusedPools :exec
DELETE FROM pools WHERE hash = ANY(@hashes::bytea[]) AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.pool = pools.hash);

-- name: PutFeedback :one
INSERT INTO feedback (tenant, run_id, ranker, passed, solution)
SELECT r.tenant, r.id, r.ranker, @passed, @solution FROM runs r WHERE r.tenant = @tenant AND r.id = @id
ON CONFLICT (tenant, run_id) DO UPDATE SET passed = excluded.passed, solution = excluded.solution
RETURNING ranker, (xmax = 0)::boolean AS first;

-- name: PassCounts :many
SELECT ranker, count(*) AS runs, count(*) FILTER (WHERE passed) AS passed
FROM feedback WHERE tenant = @tenant GROUP BY ranker ORDER BY ranker;

-- name: ListSolved :many
SELECT run_id FROM feedback WHERE tenant = @tenant AND passed AND solution <> ''
ORDER BY run_id DESC LIMIT @row_limit;
