version: "2"
sql:
  - engine: postgresql
    schema: ../../../../migrations/00002_networks.sql
    queries: queries.sql
    gen:
      go:
        package: queries
        out: .
        sql_package: pgx/v5
        omit_unused_structs: true
        query_parameter_limit: 3
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: {type: Time, import: time, pointer: true}
