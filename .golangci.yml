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
      # Imports point down the rows of docs/architecture.md. Row 1 is a main package, which Go
      # lets nothing import. Tests and the packages that exist for them may import anything.
      rules:
        mount:
          files: ["**/internal/mount/**", "!$test"]
          list-mode: lax
          allow: [xfmount/vfs$]
          deny:
            - {pkg: xfmount/, desc: a mount knows only the tree}
        row-2:
          files: ["**/vfs/cyberpunk/**", "**/vfs/frostbite/**", "**/internal/query/**", "**/internal/demo/**", "!$test"]
          deny:
            - {pkg: xfmount/vfs/, desc: only commands import row 2}
            - {pkg: xfmount/internal/mount, desc: only commands import row 2}
            - {pkg: xfmount/internal/query, desc: only commands import row 2}
            - {pkg: xfmount/internal/demo, desc: only commands import row 2}
        rows-3-and-4:
          files:
            - $all
            - "!$test"
            - "!**/cmd/xfmount/*.go"
            - "!**/internal/cmd/*/*.go"
            - "!**/vfs/cyberpunk/*.go"
            - "!**/vfs/frostbite/*.go"
            - "!**/internal/mount/*.go"
            - "!**/internal/query/*.go"
            - "!**/internal/demo/*.go"
            - "!**/internal/corpus/*.go"
            - "!**/internal/toygame/*.go"
            - "!**/*test/*.go"
          deny:
            - {pkg: xfmount/vfs, desc: "imports point down, and row 3's packages do not import one another"}
            - {pkg: xfmount/archive, desc: "imports point down, and row 3's packages do not import one another"}
            - {pkg: xfmount/convert, desc: "imports point down, and row 3's packages do not import one another"}
            - {pkg: xfmount/internal/mount, desc: imports point down}
            - {pkg: xfmount/internal/query, desc: imports point down}
            - {pkg: xfmount/internal/demo, desc: imports point down}
        not-cyberpunk:
          files: ["**/vfs/*.go", "**/vfs/frostbite/**", "**/internal/fb/**", "!$test"]
          deny:
            - {pkg: xfmount/archive, desc: it belongs to Cyberpunk}
            - {pkg: xfmount/convert, desc: it belongs to Cyberpunk}
            - {pkg: xfmount/internal/cr2w, desc: it belongs to Cyberpunk}
            - {pkg: xfmount/internal/kark, desc: it belongs to Cyberpunk}
        tree:
          files: ["**/vfs/*.go", "!$test"]
          deny:
            - {pkg: xfmount/names, desc: the tree knows no game}
            - {pkg: xfmount/internal/fb, desc: the tree knows no game}
            - {pkg: github.com/hanwen/go-fuse, desc: the tree knows no FUSE}
            - {pkg: github.com/winfsp/cgofuse, desc: the tree knows no FUSE}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
