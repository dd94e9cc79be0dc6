package: api
output: api.gen.go
generate:
  models: true
  chi-server: true
  client: true
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [MLP, SE]
  response-type-suffix: Reply
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
  overlay:
    path: overlay.yaml
