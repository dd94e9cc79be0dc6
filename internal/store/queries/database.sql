-- name: HasSchema :one
SELECT (to_regclass('goose_db_version') IS NOT NULL)::boolean;

-- name: SchemaVersion :one
SELECT coalesce(max(version_id), 0)::bigint FROM goose_db_version;

-- name: TryMigrationLock :one
-- The transaction that holds the lock is idle for as long as the migration takes.
SELECT pg_try_advisory_xact_lock(@id::bigint)::boolean
FROM set_config('idle_in_transaction_session_timeout', '0', true);

-- name: ProbeRead :one
-- It names the tables that requests read, so that it waits if they would.
SELECT id, current_setting('transaction_read_only')::boolean AS read_only FROM installation
WHERE NOT EXISTS (SELECT 1 FROM runs, pools, feedback, receipts, networks LIMIT 0)
LIMIT 1;

-- name: ProbeWrite :exec
-- It commits one small change, and takes the locks that requests' writes take.
WITH no_run AS (DELETE FROM runs WHERE false), no_feedback AS (DELETE FROM feedback WHERE false)
UPDATE installation SET id = id;
