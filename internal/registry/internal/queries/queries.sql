-- name: NextVersion :one
INSERT INTO network_tenants (tenant, last_version) VALUES ($1, 1)
ON CONFLICT (tenant) DO UPDATE SET last_version = network_tenants.last_version + 1
RETURNING last_version;

-- name: Create :exec
INSERT INTO networks (tenant, version, status, embedding, label, seed, problems, file, finished_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, CASE WHEN $3 = 'ready' THEN now() END);

-- name: List :many
-- A version of zero lists them all.
SELECT n.id, n.version, n.status, n.embedding, n.problems, n.labelled, n.report, n.failure, n.created_at, n.finished_at,
       (t.active IS NOT DISTINCT FROM n.id)::boolean AS active
FROM networks n JOIN network_tenants t ON t.tenant = n.tenant
WHERE n.tenant = @tenant AND @version::bigint IN (0, n.version)
ORDER BY n.version DESC;

-- name: File :one
SELECT file FROM networks WHERE id = $1;

-- name: Activate :exec
UPDATE network_tenants SET active = $2 WHERE tenant = $1;

-- name: ActiveNetworks :many
SELECT n.tenant, n.id FROM network_tenants t JOIN networks n ON n.id = t.active;

-- name: LockTenant :exec
SELECT FROM network_tenants WHERE tenant = $1 FOR UPDATE;

-- name: Delete :exec
DELETE FROM networks WHERE id = $1;

-- name: AddProblems :copyfrom
INSERT INTO network_problems (network, position, problem) VALUES ($1, $2, $3);

-- name: Training :one
SELECT embedding, label, seed FROM networks WHERE id = $1 AND finished_at IS NULL;

-- name: Problem :one
SELECT problem FROM network_problems WHERE network = $1 AND position = $2 AND labels IS NULL;

-- name: CountLabelled :one
UPDATE networks SET labelled = labelled + 1, status = CASE WHEN labelled + 1 = problems THEN 'fitting' ELSE status END
WHERE id = $1 AND status = 'labelling'
RETURNING status;

-- name: SaveLabels :one
UPDATE network_problems SET labels = $3, problem = NULL
WHERE network = $1 AND position = $2 AND labels IS NULL
RETURNING position;

-- name: Labels :many
SELECT labels FROM network_problems WHERE network = $1;

-- name: Finish :one
UPDATE networks SET status = $2, failure = $3, report = $4, file = $5, finished_at = now()
WHERE id = $1 AND finished_at IS NULL
RETURNING tenant, version;

-- name: DeleteProblems :exec
DELETE FROM network_problems WHERE network = $1;
