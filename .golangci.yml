version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 35
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point down the rows of docs/architecture.md.
      rules:
        adapters-and-back-ends:
          files: ["**/internal/mount/**", "**/vfs/frostbite/**", "!$test"]
          deny:
            - {pkg: xfmount/vfs/cyberpunk, desc: it must work for any game}
            - {pkg: xfmount/archive, desc: it must work for any game}
            - {pkg: xfmount/convert, desc: it must work for any game}
        core:
          files: ["**/vfs/*.go", "**/archive/*.go", "**/convert/*.go", "!$test"]
          deny:
            - {pkg: xfmount/vfs, desc: "vfs, archive and convert do not import one another"}
            - {pkg: xfmount/archive, desc: "vfs, archive and convert do not import one another"}
            - {pkg: xfmount/convert, desc: "vfs, archive and convert do not import one another"}
            - {pkg: xfmount/internal/mount, desc: imports point down}
            - {pkg: xfmount/internal/query, desc: imports point down}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
