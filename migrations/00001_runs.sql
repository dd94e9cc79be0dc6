-- Users' text is bytea throughout, since text and jsonb refuse NUL. The large
-- values arrive compressed with zstd, so Postgres is told not to try again.

-- +goose Up

-- One row names this database whatever its address, so that runs spooled for it
-- are never written to another.
CREATE TABLE installation (id uuid PRIMARY KEY);
INSERT INTO installation VALUES (gen_random_uuid());

-- A pool is stored once for each tenant, however many runs use it.
CREATE TABLE pools (
    hash     bytea PRIMARY KEY, -- SHA-256 over the tenant and both columns below
    examples bytea NOT NULL,    -- the request's examples array, as sent
    shown    bytea NOT NULL     -- each example's id and text, as replies show them
);
ALTER TABLE pools ALTER examples SET STORAGE EXTERNAL, ALTER shown SET STORAGE EXTERNAL;

CREATE TABLE runs (
    tenant        text        NOT NULL,
    id            uuid        NOT NULL, -- version 7, so in order of time
    created_at    timestamptz NOT NULL,
    ranker        text        NOT NULL,
    model         bytea       NOT NULL,
    title         bytea       NOT NULL,
    examples      integer     NOT NULL,
    selected      integer     NOT NULL,
    prompt_tokens integer     NOT NULL,
    complete      boolean     NOT NULL,
    pool          bytea       NOT NULL REFERENCES pools,
    pool_offset   integer     NOT NULL, -- where the examples were cut out of the request
    request       bytea       NOT NULL,
    response      bytea       NOT NULL, -- without the examples' ids and texts
    PRIMARY KEY (tenant, id)
);
ALTER TABLE runs ALTER request SET STORAGE EXTERNAL, ALTER response SET STORAGE EXTERNAL;
CREATE INDEX runs_by_pool ON runs (pool);
CREATE INDEX runs_by_age ON runs (created_at);

CREATE TABLE feedback (
    tenant   text    NOT NULL,
    run_id   uuid    NOT NULL,
    ranker   text    NOT NULL, -- the run's, so that pass rates need no join
    passed   boolean NOT NULL,
    solution bytea   NOT NULL, -- empty when none was sent
    PRIMARY KEY (tenant, run_id),
    FOREIGN KEY (tenant, run_id) REFERENCES runs ON DELETE CASCADE
);

-- +goose Down
DROP TABLE feedback, runs, pools, installation;
