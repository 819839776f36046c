version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: apps/middleware/src/gen
    opt:
      - target=ts
      - import_extension=ts
      # Node runs the source by stripping types, which rules out TypeScript's enums.
      - erasable_syntax=true
