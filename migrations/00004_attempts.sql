-- Step 3 is in river.go. Every new column has a default, so replicas of the
-- release before keep working during a rolling upgrade.

-- +goose Up

-- A run's id gets a receipt when the run is stored or deleted, whichever comes
-- first, and no run is stored under an id that has one. So a late copy from a
-- spool cannot bring a deleted run back.
CREATE TABLE receipts (
    tenant text NOT NULL,
    id     uuid NOT NULL,
    PRIMARY KEY (tenant, id)
);

ALTER TABLE runs
    ADD position     uuid,  -- orders a run whose id, made from an Idempotency-Key, holds no time
    ADD body_hash    bytea, -- SHA-256 of the body that came with that key
    ADD function     bytea, -- empty where it is unknown, and null until it has been looked for
    ADD retry        boolean NOT NULL DEFAULT false,
    ADD retry_of     uuid,  -- no foreign key: that run may be in a spool, or deleted
    ADD failed_cases integer NOT NULL DEFAULT 0,
    ADD verdict      text    NOT NULL DEFAULT 'none' CHECK (verdict IN ('none', 'passed', 'failed'));

ALTER TABLE feedback ADD retry boolean NOT NULL DEFAULT false; -- the run's

-- A run repeats its feedback's verdict, so that one index serves every filter.
-- +goose StatementBegin
CREATE FUNCTION copy_verdict() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE runs SET verdict = CASE WHEN NEW.passed THEN 'passed' ELSE 'failed' END
    WHERE tenant = NEW.tenant AND id = NEW.run_id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER copy_verdict AFTER INSERT OR UPDATE ON feedback FOR EACH ROW EXECUTE FUNCTION copy_verdict();
UPDATE runs SET verdict = CASE WHEN f.passed THEN 'passed' ELSE 'failed' END
FROM feedback f WHERE f.tenant = runs.tenant AND f.run_id = runs.id;

CREATE INDEX runs_by_ranker ON runs (tenant, ranker, verdict, coalesce(position, id));
CREATE INDEX runs_by_function ON runs (tenant, function, ranker, verdict, coalesce(position, id)) WHERE function IS NOT NULL;
CREATE INDEX runs_unnamed ON runs (id) WHERE function IS NULL;
CREATE INDEX runs_with_failures ON runs (tenant) WHERE failed_cases > 0;

-- How many problems, at the end of the list, have no labelling job yet.
ALTER TABLE networks ADD unqueued integer NOT NULL DEFAULT 0;

-- +goose Down
ALTER TABLE networks DROP unqueued;
DROP FUNCTION copy_verdict CASCADE;
ALTER TABLE feedback DROP retry;
ALTER TABLE runs DROP position, DROP body_hash, DROP function, DROP retry, DROP retry_of, DROP failed_cases, DROP verdict;
DROP TABLE receipts;
