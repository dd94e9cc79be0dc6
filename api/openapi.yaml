openapi: 3.0.3
info:
  title: Exemplar
  version: "1"
  description: >
    Picks the few test cases that best pin a function down, within a token
    budget, and returns the prompt that shows them. Errors are RFC 9457 problem
    documents. Where the service has keys, each belongs to a tenant, which sees
    only its own runs, feedback and networks. Replies name it in the header
    X-Exemplar-Tenant.
servers:
  - url: /
security:
  - key: []
  - {}
paths:
  /rank:
    post:
      operationId: rank
      summary: Choose examples and build the prompt
      description: Unless `store` is false, the run is on disk before the reply is sent.
      parameters:
        - name: Idempotency-Key
          in: header
          description: >
            Makes the request safe to repeat. The same key and body from a tenant
            give the same run, on any replica. Another body is a 422, and a key
            whose run has been deleted is a 410.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RankRequest"}
            example:
              description: Return the prime factors of n in ascending order.
              signature: "def factorize(n: int) -> list[int]:"
              examples:
                - factorize(8) == [2, 2, 2]
                - {input: factorize(79), output: "[79]", id: prime, pinned: true}
                - {args: [1000], expected: [2, 2, 2, 5, 5, 5], covers: [draft-1]}
              token_budget: 128
      responses:
        "200":
          description: The prompt, and what became of each example.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RankResponse"}
          links:
            run: {operationId: getRun, parameters: {id: "$response.body#/run_id"}}
            feedback: {operationId: sendFeedback, parameters: {id: "$response.body#/run_id"}}
            delete: {operationId: deleteRun, parameters: {id: "$response.body#/run_id"}}
        "400": {$ref: "#/components/responses/Malformed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Impossible"}
        default: {$ref: "#/components/responses/Failure"}
  /functions:
    post:
      operationId: listFunctions
      summary: List the functions that some files define or test
      description: Nothing is stored. A file that cannot be read is passed over.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FileList"}
      responses:
        "200":
          description: The tested ones come first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FunctionList"}
        "400": {$ref: "#/components/responses/Malformed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failure"}
  /runs:
    get:
      operationId: listRuns
      summary: List stored runs, newest first
      description: Filters combine. An unknown parameter is a 400.
      parameters:
        - name: function
          in: query
          description: Only runs whose summary has exactly this `function`.
          schema: {type: string}
        - name: ranker
          in: query
          schema: {type: string, pattern: ^(hybrid|coverage|free|mlp|random|shortest|given)?$}
        - name: passed
          in: query
          description: Only runs with this verdict. One without feedback has neither.
          x-go-type-skip-optional-pointer: false
          schema: {type: boolean}
        - name: limit
          in: query
          x-go-type-skip-optional-pointer: false
          schema: {type: integer, minimum: 1, maximum: 200, default: 50}
        - name: cursor
          in: query
          description: The `next_cursor` of the page before.
          x-go-type-skip-optional-pointer: false
          schema: {type: string, format: uuid}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RunPage"}
        "400": {$ref: "#/components/responses/Malformed"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getRun
      summary: Read a run
      responses:
        "200":
          description: >
            The request, the reply and any feedback. The request is as it was sent,
            except that the cases that were read take the place of `files` and `report`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        "404": {$ref: "#/components/responses/Unknown"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteRun
      summary: Delete a run, its feedback, and its pool if no other run uses it
      responses:
        "204": {description: Deleted.}
        "404": {$ref: "#/components/responses/Unknown"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/examples:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getRunExamples
      summary: Read a run's cases alone, to rank them again
      responses:
        "200":
          description: The request's `examples`, with every digit and the order of keys kept.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: "#/components/schemas/Example"}
        "404": {$ref: "#/components/responses/Unknown"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/feedback:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: sendFeedback
      summary: Say whether the code generated from a run's prompt passed
      description: Later feedback on the same run replaces the verdict, and the solution if it has one.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Feedback"}
      responses:
        "204": {description: Recorded.}
        "400": {$ref: "#/components/responses/Malformed"}
        "404": {$ref: "#/components/responses/Unknown"}
        default: {$ref: "#/components/responses/Failure"}
  /stats:
    get:
      operationId: getStats
      summary: Pass rates by ranker, over the stored runs that have feedback
      responses:
        "200":
          description: One row for each ranker that has feedback.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stats"}
        default: {$ref: "#/components/responses/Failure"}
  /models:
    get:
      operationId: listModels
      summary: List the networks of the `mlp` ranker, newest first
      responses:
        "200":
          description: With none active, `mlp` uses the network shipped for the default model.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelList"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: trainModel
      summary: Start training a network
      description: A tenant has one training at a time. The network is not activated by itself.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Training"}
      responses:
        "202":
          description: Queued. Read it again to watch its progress.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "400": {$ref: "#/components/responses/Malformed"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Impossible"}
        default: {$ref: "#/components/responses/Failure"}
  /models/import:
    post:
      operationId: importModel
      summary: Add a network file as the next version
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "201":
          description: Stored, and not yet active.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "400": {$ref: "#/components/responses/Malformed"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Impossible"}
        default: {$ref: "#/components/responses/Failure"}
  /models/deactivate:
    post:
      operationId: deactivateModel
      summary: Go back to the shipped network
      responses:
        "204": {description: No network is active.}
        default: {$ref: "#/components/responses/Failure"}
  /models/{version}:
    parameters:
      - $ref: "#/components/parameters/Version"
    get:
      operationId: getModel
      summary: Read a network's status, progress and report
      responses:
        "200":
          description: The network.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "404": {$ref: "#/components/responses/Unknown"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteModel
      summary: Delete a network that is not active
      responses:
        "204": {description: Deleted.}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failure"}
  /models/{version}/activate:
    parameters:
      - $ref: "#/components/parameters/Version"
    post:
      operationId: activateModel
      summary: Rank with this network, on every replica
      responses:
        "200":
          description: Active here at once, and on other replicas in about a second.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Impossible"}
        default: {$ref: "#/components/responses/Failure"}
  /models/{version}/cancel:
    parameters:
      - $ref: "#/components/parameters/Version"
    post:
      operationId: cancelModel
      summary: Stop a training
      responses:
        "200":
          description: Cancelled.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failure"}
  /models/{version}/export:
    parameters:
      - $ref: "#/components/parameters/Version"
    get:
      operationId: exportModel
      summary: Download a network as a file
      responses:
        "200":
          description: The file, as `exemplar train` writes it.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failure"}
  /healthz:
    get:
      operationId: getHealth
      summary: Liveness
      security: []
      responses:
        "200":
          description: The process is serving.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
  /readyz:
    get:
      operationId: getReadiness
      summary: Readiness
      security: []
      responses:
        "200":
          description: Requests can be answered.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Readiness"}
        "503":
          description: They cannot; `detail` says why.
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      security: []
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
  /openapi.yaml:
    get:
      operationId: getSpec
      summary: This document
      security: []
      responses:
        "200":
          description: OpenAPI 3.0, as YAML.
          content:
            text/plain:
              schema: {type: string}
components:
  securitySchemes:
    key: {type: http, scheme: bearer}
  parameters:
    ID:
      name: id
      in: path
      required: true
      schema: {type: string, format: uuid}
    Version:
      name: version
      in: path
      required: true
      schema: {type: integer, minimum: 1}
  responses:
    Conflict:
      description: The state of the tenant's networks does not allow it.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Malformed:
      description: The request is malformed; `detail` names the field.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unknown:
      description: There is no such thing, or it is another tenant's.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TooLarge:
      description: The body or the pool is past a limit.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Impossible:
      description: The request is well formed but cannot be met.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Failure:
      description: >
        401 no or a wrong key; 403 a foreign Host, Origin or user on a service
        without keys; 408 the body came too slowly; 410 an Idempotency-Key's run
        was deleted; 429 overloaded, with Retry-After; 502 the model server failed
        or answered nonsense; 503 try again; 504 out of time.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
  schemas:
    RankRequest:
      type: object
      description: An optional field that is null counts as absent.
      additionalProperties: false
      properties:
        files:
          type: array
          nullable: true
          items: {$ref: "#/components/schemas/File"}
          description: Sources, tests, tables and manifests. The cases in them add to `examples`.
        source:
          type: string
          nullable: true
          description: >
            The path of the file that defines `function`. It gives `description`,
            `signature` and `language` their defaults. The function's body is never shown.
        function:
          type: string
          nullable: true
          description: >
            `name` or `Type.method`. It need not exist yet. Without it and without a
            signature, every test in the files is a case.
        description:
          type: string
          nullable: true
          description: What the function should do. It is required unless there are `files` or a `function`.
        signature:
          type: string
          nullable: true
          description: The function's first line. Examples with `args` call it by its name.
        examples:
          type: array
          nullable: true
          x-omitzero: true
          description: The pool, which is required unless there are `files`. The default limit is 10,000, with theirs.
          items: {$ref: "#/components/schemas/Example"}
        ranker:
          type: string
          nullable: true
          example: hybrid
          pattern: ^(hybrid|coverage|free|mlp|random|shortest|given)?$
          description: >
            `hybrid`, `coverage`, `free`, `mlp`, `random`, `shortest` or `given`.
            Without it the operator's traffic split decides, or else it is `hybrid`.
        token_budget:
          type: integer
          nullable: true
          minimum: 0
          x-go-type-skip-optional-pointer: false
          description: Caps the whole prompt.
        example_budget:
          type: integer
          nullable: true
          minimum: 0
          x-go-type-skip-optional-pointer: false
          description: Caps `examples_block`. With none of the three caps it is 2,048.
        budget_tokenizer:
          type: string
          nullable: true
          example: o200k_base
          description: >
            What every budget and count is in: `o200k_base`, `cl100k_base`, a name that
            the operator registered, or by default the scorer's tokenizer.
        max_examples:
          type: integer
          nullable: true
          minimum: 0
          x-go-type-skip-optional-pointer: false
          description: Caps the count. Zero means zero.
        language:
          type: string
          nullable: true
          example: python
          description: "`python` (the default), `javascript`, `typescript`, `go`, `java` or `rust`."
        template: {$ref: "#/components/schemas/TemplateChoice"}
        layout:
          type: string
          nullable: true
          pattern: ^(calls|table)?$
          description: "`calls` shows one case after another. `table` names the function once and groups equal results, and is the default for `chat`."
        report:
          type: string
          nullable: true
          x-go-type-skip-optional-pointer: false
          description: The report of a test run on the last attempt, as JUnit XML or the output of `go test -json`.
        retry_of:
          type: string
          format: uuid
          nullable: true
          x-go-type-skip-optional-pointer: false
          description: The run that led to the last attempt.
        deadline_ms:
          type: integer
          nullable: true
          minimum: 1
          maximum: 86400000
          x-go-type-skip-optional-pointer: false
          description: >
            When the reply is due, counted from the request's arrival. What has
            not been scored by then is left out, and `complete` is false.
        seed:
          type: integer
          nullable: true
          format: int64
          description: Orders the `random` ranker.
        explain:
          type: boolean
          nullable: true
          description: Adds `surprise` to the selected examples, at the cost of scoring them.
        store:
          type: boolean
          nullable: true
          default: true
          x-go-type-skip-optional-pointer: false
          description: False keeps nothing, and the reply has no `run_id`.
    File:
      type: object
      additionalProperties: false
      required: [path, content]
      properties:
        path: {type: string, minLength: 1, description: Only a name, whose extension gives the format. The service opens nothing.}
        content: {type: string}
    Origin:
      type: object
      description: Where in a file a case was read.
      additionalProperties: false
      required: [path, line, kind]
      properties:
        path: {type: string}
        line: {type: integer}
        kind: {type: string, description: "`assertion`, `row`, `test` (kept whole) or `doctest`."}
        test: {type: string, description: The name of the test.}
        test_line: {type: integer, description: The line that declares the test.}
    Failed:
      description: True if the last attempt failed the case, or else what that attempt gave.
      x-go-type: Outcome
      oneOf:
        - {type: boolean, nullable: true}
        - {type: string}
    Skip:
      type: object
      required: [path, line, reason]
      properties:
        path: {type: string}
        line: {type: integer, description: Zero for a file as a whole.}
        reason: {type: string}
    TemplateChoice:
      description: "`docstring` (the default), `chat`, or your own text around the examples."
      x-go-type: Template
      oneOf:
        - type: string
          nullable: true
          pattern: ^(docstring|chat)?$
        - type: object
          additionalProperties: false
          properties:
            before: {type: string, nullable: true}
            after: {type: string, nullable: true}
    Example:
      description: One test case, as source text or as an object.
      x-go-type: Case
      oneOf:
        - {type: string, minLength: 1}
        - $ref: "#/components/schemas/Case"
    Case:
      type: object
      description: >
        Holds one form: `text`; `input` and `output`; or `args` and `expected`.
        `raises` takes the place of `output` or `expected`.
      additionalProperties: false
      properties:
        text: {type: string, nullable: true, description: "Source text, such as `f(1) == 2`."}
        input: {type: string, nullable: true, description: "The call, as source text."}
        output: {type: string, nullable: true, description: "Its result, as source text."}
        args:
          type: array
          nullable: true
          items: {nullable: true}
          x-go-type: json.RawMessage
          description: >
            The arguments as JSON values, nested at most 64 deep. They become
            literals of the language, with every digit and the order of keys kept.
        expected:
          nullable: true
          x-go-type: json.RawMessage
          description: The result as a JSON value. Here null is a value, and differs from absent.
        raises: {type: string, nullable: true, description: The name of the exception that the call raises.}
        whole: {type: boolean, nullable: true, description: "Shows `text` exactly as written, even if it is one assertion."}
        title: {type: string, nullable: true, description: The name of the test.}
        setup:
          type: array
          nullable: true
          items: {type: string}
          description: >
            The definitions that the case needs, such as fixtures and constants, in
            order. One that several chosen cases share is shown once.
        origin:
          allOf: [{$ref: "#/components/schemas/Origin"}]
          x-go-type-skip-optional-pointer: false
        failed: {$ref: "#/components/schemas/Failed"}
        id: {type: string, nullable: true, description: Your own name for the case; the reply repeats it.}
        pinned: {type: boolean, nullable: true, description: Pinned cases go into the prompt first.}
        covers:
          type: array
          nullable: true
          items: {type: string, minLength: 1}
          description: >
            Your own labels, such as the branches that the case runs. `coverage`
            and `hybrid` cover these first. A request may hold 1,000,000 in all.
    RankResponse:
      type: object
      required: [ranker, model, prompt, prompt_tokens, examples_block, example_tokens, skipped, warnings, selected, complete, ranking, usage, timings_ms]
      properties:
        run_id: {type: string, format: uuid, description: Absent when the run was not stored.}
        ranker: {type: string}
        model: {type: string}
        prompt: {type: string}
        prompt_tokens:
          type: integer
          description: Exact, or an upper bound if the reply is degraded and the tokenizer was out of reach.
        examples_block: {type: string, description: "The chosen cases alone, unescaped and unindented, for a prompt of your own."}
        example_tokens: {type: integer, description: The length of `examples_block`.}
        skipped:
          type: array
          items: {$ref: "#/components/schemas/Skip"}
          description: Tests that name the function and gave no case, and files that could not be read.
        warnings:
          type: array
          items: {type: string}
          description: Sentences on what you should know, such as that cases conflict or that none fitted.
        selected:
          type: array
          items: {type: integer}
          description: Indices into `examples` followed by the cases of `files`, in the prompt's order.
        complete: {type: boolean, description: False when a deadline or an outage cut scoring short.}
        degraded:
          type: string
          enum: [deadline, model_unavailable]
          description: Why the reply is not complete. Absent when it is.
        ranking:
          type: array
          items: {$ref: "#/components/schemas/Entry"}
          description: Every example once, best first. Ties go to the lower index.
        usage: {$ref: "#/components/schemas/Usage"}
        timings_ms: {$ref: "#/components/schemas/Timings"}
    Entry:
      type: object
      required: [index, text, score, tokens, status]
      properties:
        index: {type: integer}
        id: {type: string}
        text: {type: string, description: "The example in the `calls` layout, without its set-up and before escaping."}
        origin:
          allOf: [{$ref: "#/components/schemas/Origin"}]
          x-go-type-skip-optional-pointer: false
        failed: {$ref: "#/components/schemas/Failed"}
        score:
          type: number
          format: double
          nullable: true
          x-go-type-skip-optional-pointer: false
          x-omitzero: false
          description: >
            Higher is better; null where none was computed. For `free` it is the
            perplexity of the prompt that shows this example alone.
        tokens: {type: integer, description: "What the example alone would take of the budget, with its set-up."}
        status:
          type: string
          enum: [selected, not_selected, duplicate, conflict, too_long, unscored]
          description: >
            `conflict`: another example gives the same input another output, so
            neither is shown unless pinned. `too_long`: it could never fit.
            `unscored`: the deadline came first.
        adds:
          type: array
          items: {type: string}
          description: What a selected example shows that those before it do not (`coverage` and `hybrid`).
        surprise:
          type: array
          items: {$ref: "#/components/schemas/Piece"}
          description: With `explain`, a selected example token by token.
    Piece:
      type: object
      required: [text, nats]
      properties:
        text: {type: string}
        nats: {type: number, format: double, description: The negative logprob of the text.}
    Usage:
      type: object
      required: [scored_tokens, cached_examples]
      properties:
        scored_tokens: {type: integer, description: Tokens that went to the model.}
        cached_examples: {type: integer, description: Examples whose scores were already known.}
    Timings:
      type: object
      required: [total, model, store]
      description: A stored run holds the timings from just before it was stored, so its `store` is zero.
      properties:
        total: {type: number, format: double}
        model: {type: number, format: double}
        store: {type: number, format: double}
    FileList:
      type: object
      additionalProperties: false
      required: [files]
      properties:
        files:
          type: array
          items: {$ref: "#/components/schemas/File"}
    FunctionList:
      type: object
      required: [functions]
      properties:
        functions:
          type: array
          items: {$ref: "#/components/schemas/Function"}
    Function:
      type: object
      required: [name, path, line, language, defined, tested]
      properties:
        name: {type: string, description: "As `function` takes it."}
        path: {type: string, description: "Where it is defined, which is its `source`, or else first asserted on."}
        line: {type: integer}
        language: {type: string}
        defined: {type: boolean, description: False if only tests name it.}
        tested: {type: boolean, description: True if a test calls something of its name.}
    RunPage:
      type: object
      required: [runs, next_cursor]
      properties:
        runs:
          type: array
          items: {$ref: "#/components/schemas/RunSummary"}
        next_cursor:
          type: string
          format: uuid
          nullable: true
          x-go-type-skip-optional-pointer: false
          x-omitzero: false
          description: Null on the last page.
    RunSummary:
      type: object
      required: [run_id, created_at, title, ranker, model, examples, selected, prompt_tokens, complete, retry]
      properties:
        run_id: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
        title: {type: string, description: The first 120 characters of the description.}
        function: {type: string, description: "The request's `function`, or else the name in its signature. Absent with neither."}
        retry: {type: boolean, description: "True if the request had `retry_of`, a `report` or a failed case."}
        retry_of: {type: string, format: uuid, x-go-type-skip-optional-pointer: false}
        ranker: {type: string}
        model: {type: string}
        examples: {type: integer, description: The size of the pool.}
        selected: {type: integer, description: How many the prompt shows.}
        prompt_tokens: {type: integer}
        complete: {type: boolean}
        passed:
          type: boolean
          x-go-type-skip-optional-pointer: false
          description: Absent without feedback.
    Run:
      type: object
      description: "`function`, `retry` and `retry_of` are as in a summary."
      required: [run_id, created_at, retry, request, response]
      properties:
        run_id: {type: string, format: uuid}
        function: {type: string}
        retry: {type: boolean}
        retry_of: {type: string, format: uuid, x-go-type-skip-optional-pointer: false}
        created_at: {type: string, format: date-time}
        request:
          allOf: [{$ref: "#/components/schemas/RankRequest"}]
          x-go-type: json.RawMessage
        response: {$ref: "#/components/schemas/RankResponse"}
        feedback:
          allOf: [{$ref: "#/components/schemas/Feedback"}]
          x-go-type-skip-optional-pointer: false
    Feedback:
      type: object
      additionalProperties: false
      required: [passed]
      properties:
        passed: {type: boolean, description: Whether the generated code passed your checks.}
        solution:
          type: string
          nullable: true
          description: Correct code, as it would follow the prompt. Runs that have one can train a network.
    Stats:
      type: object
      required: [rankers]
      properties:
        rankers:
          type: array
          items: {$ref: "#/components/schemas/RankerStats"}
          description: First attempts.
        retries:
          type: array
          items: {$ref: "#/components/schemas/RankerStats"}
          description: Runs that had `retry_of`, a `report` or a failed case. Absent while none has feedback.
    RankerStats:
      type: object
      required: [ranker, runs, passed, pass_rate]
      properties:
        ranker: {type: string}
        runs: {type: integer, description: Runs that have feedback.}
        passed: {type: integer}
        pass_rate: {type: number, format: double, minimum: 0, maximum: 1}
    Training:
      type: object
      description: Holds either `problems` or `from_runs`.
      additionalProperties: false
      properties:
        problems:
          type: array
          nullable: true
          items: {$ref: "#/components/schemas/SolvedProblem"}
        from_runs:
          type: boolean
          nullable: true
          description: Train on the newest runs that have failed cases, or whose feedback passed and holds a solution.
        label:
          type: string
          nullable: true
          pattern: ^(best|centred|raw|failed)?$
          description: >
            `raw` is the target log perplexity, and `centred` that less its pool's
            mean. `failed` is the share of a function's drafts that failed the case.
            `best`, the default, keeps the best on validation.
        seed: {type: integer, format: int64, nullable: true}
    SolvedProblem:
      type: object
      description: The same as one line of a file for `exemplar train`.
      additionalProperties: false
      required: [description, examples, solution]
      properties:
        id: {type: string, nullable: true}
        description: {type: string, minLength: 1}
        signature: {type: string, nullable: true}
        language: {type: string, nullable: true}
        examples:
          type: array
          minItems: 1
          items: {$ref: "#/components/schemas/Example"}
        solution: {type: string, minLength: 1, description: The whole function or its body.}
    ModelList:
      type: object
      required: [models]
      properties:
        models:
          type: array
          items: {$ref: "#/components/schemas/Model"}
    Model:
      type: object
      required: [version, status, active, embedding, problems, labelled, created_at]
      properties:
        version: {type: integer, description: Counts from 1 within the tenant.}
        status: {type: string, enum: [labelling, fitting, ready, failed, cancelled]}
        active: {type: boolean}
        embedding: {type: string, description: The only source of states that the network can read.}
        problems: {type: integer, description: Zero for an imported network.}
        labelled: {type: integer, description: How many of the problems are done.}
        failure: {type: string, description: Why the status is `failed`.}
        report:
          allOf: [{$ref: "#/components/schemas/Report"}]
          x-go-type-skip-optional-pointer: false
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, x-go-type-skip-optional-pointer: false}
    Report:
      type: object
      description: >
        Rank correlations with the order that `against` names, on held-out
        problems: 1 is perfect and 0 is chance. `difference` is `mlp` less `free`, paired.
      required: [label, against, problems, cases, mlp, free, difference]
      properties:
        label: {type: string}
        against: {type: string, enum: [perplexity, failures], description: "Target perplexity, or how many drafts failed each case."}
        problems: {type: integer, description: How many the weights were fitted to.}
        cases: {type: integer}
        mlp: {$ref: "#/components/schemas/Estimate"}
        free: {$ref: "#/components/schemas/Estimate"}
        difference: {$ref: "#/components/schemas/Estimate"}
    Estimate:
      type: object
      required: [mean, se, "n"]
      properties:
        mean: {type: number, format: double}
        se: {type: number, format: double, description: The standard error. It means nothing when `n` is under 2.}
        "n": {type: integer, description: The number of problems.}
    Health:
      type: object
      required: [status, version]
      properties:
        status: {type: string, example: ok}
        version: {type: string}
    Readiness:
      type: object
      required: [status, model]
      properties:
        status: {type: string, enum: [ready, degraded]}
        model: {type: string}
        warnings:
          type: array
          items: {type: string}
          description: What is down while the service answers without it.
    Problem:
      type: object
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: Names the cause and what to do.}
        request_id: {type: string, description: Also in the X-Request-Id header and the log.}
