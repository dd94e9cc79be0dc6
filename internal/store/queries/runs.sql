-- name: InsertRun :execrows
-- One statement, so one round trip and one commit. It adds nothing if the id has a receipt.
WITH receipt AS (
    INSERT INTO receipts (tenant, id) VALUES (@tenant, @id) ON CONFLICT DO NOTHING RETURNING tenant
), new_pool AS (
    INSERT INTO pools (hash, examples, shown) SELECT @pool, @pool_examples, @pool_shown FROM receipt
    ON CONFLICT DO NOTHING
)
INSERT INTO runs (
    tenant, id, created_at, ranker, model, title, examples, selected, prompt_tokens, complete,
    pool, pool_offset, request, response, position, body_hash, function, retry, retry_of, failed_cases
) SELECT
    @tenant, @id, @created_at, @ranker, @model, @title, @examples, @selected, @prompt_tokens, @complete,
    @pool, @pool_offset, @request, @response, @position, @body_hash, @function, @retry, @retry_of, @failed_cases
FROM receipt ON CONFLICT DO NOTHING;

-- name: AddReceipt :execrows
INSERT INTO receipts (tenant, id) VALUES (@tenant, @id) ON CONFLICT DO NOTHING;

-- name: RunExists :one
SELECT EXISTS (SELECT 1 FROM runs r WHERE r.tenant = @tenant AND r.id = @id) AS stored,
       EXISTS (SELECT 1 FROM receipts c WHERE c.tenant = @tenant AND c.id = @id) AS has_receipt;

-- name: GetRunHeads :one
-- The header of a zstd frame, which is at most 18 bytes, gives its size once unpacked.
SELECT ARRAY[substr(r.request, 1, 18), substr(r.response, 1, 18), substr(p.examples, 1, 18), substr(p.shown, 1, 18)]::bytea[] AS heads,
       coalesce(octet_length(f.solution), 0)::bigint AS solution_bytes, r.body_hash
FROM runs r
JOIN pools p ON p.hash = r.pool
LEFT JOIN feedback f ON f.tenant = r.tenant AND f.run_id = r.id
WHERE r.tenant = @tenant AND r.id = @id;

-- name: GetRun :one
SELECT r.created_at, r.pool_offset, r.request, r.response, r.function, r.retry, r.retry_of, p.examples, p.shown, f.passed, f.solution
FROM runs r
JOIN pools p ON p.hash = r.pool
LEFT JOIN feedback f ON f.tenant = r.tenant AND f.run_id = r.id
WHERE r.tenant = @tenant AND r.id = @id;

-- name: ListRankers :many
-- One step through the index for each ranker that the tenant has used.
WITH RECURSIVE used AS (
    SELECT min(r.ranker) AS ranker FROM runs r WHERE r.tenant = @tenant
    UNION ALL
    SELECT (SELECT min(r.ranker) FROM runs r WHERE r.tenant = @tenant AND r.ranker > u.ranker) FROM used u WHERE u.ranker IS NOT NULL
)
SELECT ranker::text FROM used WHERE ranker IS NOT NULL;

-- name: ListRuns :many
-- It merges the newest runs of each pair of ranker and verdict. Each pair is one
-- range of an index, so no mix of filters reads more than a page for each.
SELECT page.* FROM unnest(@rankers::text[]) AS wanted_ranker, unnest(@verdicts::text[]) AS wanted_verdict, LATERAL (
    SELECT r.id, coalesce(r.position, r.id)::uuid AS place, r.created_at, r.ranker, r.model, r.title, r.function, r.examples,
           r.selected, r.prompt_tokens, r.complete, r.retry, r.retry_of, r.verdict
    FROM runs r
    WHERE r.tenant = @tenant AND r.ranker = wanted_ranker AND r.verdict = wanted_verdict
      AND (sqlc.narg(function)::bytea IS NULL OR r.function = sqlc.narg(function))
      AND coalesce(r.position, r.id) < @before::uuid
    ORDER BY coalesce(r.position, r.id) DESC LIMIT @row_limit
) page
ORDER BY page.place DESC LIMIT @row_limit;

-- name: ListUnnamed :many
SELECT id, octet_length(request) AS request_bytes FROM runs WHERE function IS NULL
ORDER BY id DESC LIMIT @row_limit FOR NO KEY UPDATE SKIP LOCKED;

-- name: GetRequests :many
SELECT id, pool_offset, request FROM runs WHERE function IS NULL AND id = ANY(@ids::uuid[]);

-- name: NameRuns :exec
UPDATE runs SET function = named.function
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@functions::bytea[]) AS function) named
WHERE runs.function IS NULL AND runs.id = named.id;

-- name: DeleteRun :many
DELETE FROM runs WHERE tenant = @tenant AND id = @id RETURNING pool;

-- name: DeleteOldRuns :many
-- An id made from a key holds no time, so only its receipt can say that its run is gone.
WITH deleted AS (
    DELETE FROM runs WHERE (tenant, id) IN (
        SELECT old.tenant, old.id FROM runs old WHERE old.created_at < @cutoff
        ORDER BY old.created_at LIMIT @row_limit FOR UPDATE SKIP LOCKED
    ) RETURNING tenant, id, position, pool
), forgotten AS (
    DELETE FROM receipts USING deleted WHERE receipts.tenant = deleted.tenant AND receipts.id = deleted.id AND deleted.position IS NULL
)
SELECT pool FROM deleted;

-- name: LockPools :exec
SELECT 1 FROM pools WHERE hash = ANY(@hashes::bytea[]) ORDER BY hash FOR UPDATE;

-- name: DeleteUnusedPools :exec
DELETE FROM pools WHERE hash = ANY(@hashes::bytea[]) AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.pool = pools.hash);
