#!/bin/sh
# Every check that needs no test run. All of them run, so that one pass shows every fault.
failed=""
check() {
  echo "$*"
  "$@" || failed="$failed
  $*"
}

check tsc
check oxlint --type-aware --deny-warnings
check oxfmt --check
check knip --no-progress
check buf lint
check node --conditions=@oked-openshell/source tools/checks/generated.ts

[ -z "$failed" ] || { echo "Failed:$failed" >&2 && exit 1; }
