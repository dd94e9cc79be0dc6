-- The columns that the queries use of tables that River and goose create. Only
-- sqlc reads this file.
CREATE TABLE river_job (id bigint NOT NULL, state text NOT NULL, args jsonb NOT NULL, attempted_at timestamptz);
CREATE TABLE goose_db_version (version_id bigint NOT NULL);
