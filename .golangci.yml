version: "2"

linters:
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
    # Imports point one way: see docs/architecture.md.
    depguard:
      rules:
        runtime:
          files: ["**/runtime/**", "!$test"]
          deny:
            - { pkg: github.com/mcpgen/mcpgen/codegen, desc: the runtime holds no generator code }
            - { pkg: github.com/mcpgen/mcpgen/introspect, desc: the runtime holds no generator code }
            - { pkg: github.com/mcpgen/mcpgen/templates, desc: the runtime holds no generator code }
            - { pkg: github.com/dave/jennifer, desc: the runtime holds no generator library }
            - { pkg: github.com/atombender/go-jsonschema, desc: the runtime holds no generator library }
            - { pkg: github.com/spf13/cobra, desc: the runtime holds no generator library }
            - { pkg: golang.org/x/tools, desc: the runtime holds no generator library }
        engine:
          files: ["**/runtime/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/mcpgen/mcpgen/internal/
            - github.com/mcpgen/mcpgen/runtime/codec
            - github.com/mcpgen/mcpgen/runtime/internal/
            - github.com/mcpgen/mcpgen/runtime/transport
            - golang.org/x/time/rate
        transports:
          files: ["**/runtime/internal/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcpgen/mcpgen/runtime/internal/
            - github.com/mcpgen/mcpgen/runtime/transport
          deny:
            - { pkg: github.com/mcpgen/mcpgen/runtime, desc: a transport knows nothing of the engine }
        leaves:
          files: ["**/runtime/transport/*.go", "**/runtime/codec/*.go", "!$test"]
          deny:
            - { pkg: github.com/mcpgen/mcpgen/runtime, desc: transport and codec are leaves }
        templates:
          files: ["**/templates/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        introspect:
          files: ["**/introspect/*.go", "!$test"]
          deny:
            - { pkg: github.com/mcpgen/mcpgen/codegen, desc: the catalogue comes before the generator }
            - { pkg: github.com/mcpgen/mcpgen/templates, desc: the catalogue comes before the generator }
        codegen:
          files: ["**/codegen/**", "!$test"]
          deny:
            - { pkg: os, desc: the generator's stages use no disk }
            - { pkg: net/http, desc: the generator's stages use no network }
        examples:
          files: ["**/examples/**"]
          deny:
            - { pkg: github.com/mcpgen/mcpgen/internal, desc: examples use the public API only }
        peers:
          files: ["!**/interop/**", "!**/runtime/gosdk/**"]
          deny:
            - { pkg: github.com/modelcontextprotocol/go-sdk, desc: only runtime/gosdk and interop link the official SDK }
            - { pkg: github.com/mark3labs/mcp-go, desc: peers belong in interop }
        telemetry:
          files: ["!**/interop/**", "!**/runtime/otelmcp/**"]
          deny:
            - { pkg: go.opentelemetry.io, desc: only runtime/otelmcp links OpenTelemetry }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
