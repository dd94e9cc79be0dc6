-- name: NextVersion :one
INSERT INTO network_tenants (tenant, last_version) VALUES ($1, 1)
ON CONFLICT (tenant) DO UPDATE SET last_version = network_tenants.last_version + 1
RETURNING last_version;

-- name: CreateNetwork :exec
INSERT INTO networks (tenant, version, status, embedding, label, seed, problems, unqueued, file, finished_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8, CASE WHEN $3 = 'ready' THEN now() END);

-- name: ListNetworks :many
-- A version of zero lists them all.
SELECT n.id, n.version, n.status, n.embedding, n.problems, n.labelled, n.report, n.failure, n.created_at, n.finished_at,
       (t.active IS NOT DISTINCT FROM n.id)::boolean AS active
FROM networks n JOIN network_tenants t ON t.tenant = n.tenant
WHERE n.tenant = @tenant AND @version::bigint IN (0, n.version)
ORDER BY n.version DESC;

-- name: NetworkFile :one
SELECT file FROM networks WHERE id = $1;

-- name: ActivateNetwork :exec
UPDATE network_tenants SET active = $2 WHERE tenant = $1;

-- name: ActiveNetworks :many
SELECT n.tenant, n.id FROM network_tenants t JOIN networks n ON n.id = t.active;

-- name: LockTenant :exec
SELECT FROM network_tenants WHERE tenant = $1 FOR UPDATE;

-- name: DeleteNetwork :exec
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

-- name: LabelBytes :one
SELECT coalesce(sum(octet_length(labels)), 0)::bigint FROM network_problems WHERE network = $1;

-- name: Labels :many
SELECT labels FROM network_problems WHERE network = $1;

-- name: FinishTraining :one
UPDATE networks SET status = $2, failure = $3, report = $4, file = $5, finished_at = now()
WHERE id = $1 AND finished_at IS NULL
RETURNING tenant, version;

-- name: DeleteProblems :exec
DELETE FROM network_problems WHERE network = $1;

-- name: CountWaitingJobs :one
SELECT count(*) FROM river_job
WHERE args @> jsonb_build_object('network', @network::bigint) AND state IN ('available', 'scheduled', 'retryable');

-- name: TakeUnqueued :one
-- It returns the positions of up to that many problems, as a half-open range.
UPDATE networks n SET unqueued = greatest(earlier.unqueued - @most::integer, 0)
FROM networks earlier WHERE n.id = @id AND earlier.id = n.id
RETURNING (n.problems - earlier.unqueued)::integer AS start, (n.problems - n.unqueued)::integer AS stop;

-- name: Heartbeat :execrows
UPDATE river_job SET attempted_at = now()
WHERE river_job.id = @job AND EXISTS (SELECT 1 FROM networks n WHERE n.id = @network AND n.finished_at IS NULL);

-- name: DeleteWaitingJobs :exec
DELETE FROM river_job WHERE args @> jsonb_build_object('network', @network::bigint) AND state <> 'running';
