version: "2"

run:
  allow-parallel-runners: true
  build-tags: [tools]

linters:
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - funlen
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    funlen:
      lines: 70
      statements: -1
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: spec, state, reconciler, the verbs, their faces.
    depguard:
      rules:
        cue:
          files: ["!**/spec/**"]
          deny: [{pkg: cuelang.org/go, desc: only spec imports CUE}]
        sql:
          files: ["!**/state/**", "!**/testkit/**", "!$test"]
          deny: [{pkg: database/sql, desc: only state speaks SQL}]
        spec:
          files: ["**/spec/**", "!$test"]
          deny:
            - {pkg: corpus/state, desc: spec comes first}
            - {pkg: corpus/reconciler, desc: spec comes first}
            - {pkg: corpus/internal, desc: spec comes first}
        core:
          files: ["**/state/**", "**/reconciler/**", "!$test"]
          deny:
            - {pkg: corpus/internal/verb, desc: the core does not know its faces}
            - {pkg: corpus/internal/cli, desc: the core does not know its faces}
            - {pkg: corpus/internal/term, desc: the core does not know its faces}
        plugins:
          files: ["**/plugins/**", "!$test"]
          deny:
            - {pkg: corpus/state, desc: a plugin knows only the protocol}
            - {pkg: corpus/reconciler, desc: a plugin knows only the protocol}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: e2e/agents/, linters: [thelper]} # What onHosts takes is a test, not a helper.

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [corpus]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
