version: "2"
sql:
  - engine: postgresql
    schema: ../../migrations/00001_runs.sql
    queries: queries.sql
    gen:
      go:
        package: db
        out: internal/db
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_pointers_for_null_types: true
        overrides:
          - {db_type: uuid, go_type: github.com/google/uuid.UUID}
          - {db_type: timestamptz, go_type: time.Time}
