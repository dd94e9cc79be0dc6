version: "2"
sql:
  - engine: postgresql
    schema: [../../../migrations, foreign.sql]
    queries: [database.sql, runs.sql, feedback.sql, networks.sql]
    gen:
      go:
        package: queries
        out: .
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 3
        overrides:
          - {db_type: uuid, go_type: github.com/google/uuid.UUID}
          - {db_type: uuid, nullable: true, go_type: {type: UUID, import: github.com/google/uuid, pointer: true}}
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {type: Time, import: time, pointer: true}}
