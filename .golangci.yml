version: "2"
run:
  timeout: 20m
  build-tags: [e2e]
linters:
  default: standard
  disable:
    - govet # `go vet` runs on its own.
  enable: [copyloopvar, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    generated: lax
    presets: [std-error-handling]
  settings:
    staticcheck:
      # ST1005: errors become condition messages, which often start with a kind.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
formatters:
  enable: [gofmt]
