version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    depguard:
      rules:
        lang:
          list-mode: lax
          files: ["**/internal/lang/*.go", "!$test"]
          deny:
            - {pkg: exemplar, desc: imports run lang <- testcase <- prompt <- rank}
        testcase:
          list-mode: lax
          files: ["**/internal/testcase/*.go", "!$test"]
          allow: [exemplar/internal/lang]
          deny:
            - {pkg: exemplar, desc: imports run lang <- testcase <- prompt <- rank}
        prompt-and-traits:
          list-mode: lax
          files: ["**/internal/prompt/*.go", "**/internal/rank/trait/*.go", "!$test"]
          allow: [exemplar/internal/lang, exemplar/internal/testcase]
          deny:
            - {pkg: exemplar, desc: imports run lang <- testcase <- prompt <- rank}
        rank:
          list-mode: lax
          files: ["**/internal/rank/*.go", "!$test"]
          allow: [exemplar/internal/lang, exemplar/internal/testcase, exemplar/internal/prompt, exemplar/internal/rank/trait, exemplar/internal/retry, exemplar/internal/model]
          deny:
            - {pkg: exemplar, desc: imports run lang <- testcase <- prompt <- rank}
        suite:
          list-mode: lax
          files: ["**/internal/suite/**.go", "!$test"]
          allow: [exemplar/internal/lang, exemplar/internal/testcase, exemplar/internal/suite, exemplar/internal/model/turns]
          deny:
            - {pkg: exemplar, desc: suite imports only lang, testcase and turns}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling, common-false-positives]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [exemplar]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
