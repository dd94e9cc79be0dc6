-- +goose Up
CREATE TABLE networks (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant      text NOT NULL,
    version     integer NOT NULL,
    status      text NOT NULL CHECK (status IN ('labelling', 'fitting', 'ready', 'failed', 'cancelled')),
    embedding   text NOT NULL,
    -- What a training was asked for, and how far it has come.
    label       text NOT NULL,
    seed        bigint NOT NULL,
    problems    integer NOT NULL,
    labelled    integer NOT NULL DEFAULT 0,
    report      jsonb,
    failure     text NOT NULL DEFAULT '',
    file        bytea CHECK ((file IS NOT NULL) = (status = 'ready')),
    created_at  timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz CHECK ((finished_at IS NULL) = (status IN ('labelling', 'fitting'))),
    UNIQUE (tenant, version)
);

-- A tenant's row is locked while it gets a new version.
CREATE TABLE network_tenants (
    tenant       text PRIMARY KEY,
    last_version integer NOT NULL,
    active       bigint REFERENCES networks
);

-- A row holds a user's code until it is labelled, then only numbers, and goes
-- when its training ends.
CREATE TABLE network_problems (
    network  bigint NOT NULL REFERENCES networks ON DELETE CASCADE,
    position integer NOT NULL,
    problem  bytea,
    labels   bytea CHECK ((labels IS NULL) <> (problem IS NULL)),
    PRIMARY KEY (network, position)
);

-- +goose Down
DROP TABLE network_problems, network_tenants, networks;
