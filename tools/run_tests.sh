#!/usr/bin/env bash
# Runs every test, with these options for pytest. Most tests keep one core busy or wait for a server, so
# two sets run side by side. Those that start whole workers or kill them get the machine to themselves.
set -uo pipefail
cd "$(dirname "$0")/.."
beside=(tests/method tests/web)
alone=(tests/processes tests/faults)
log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0

OMP_NUM_THREADS=1 .venv/bin/pytest "${beside[@]}" "$@" > "$log" 2>&1 &
OMP_NUM_THREADS=1 .venv/bin/pytest "${beside[@]/#/--ignore=}" "${alone[@]/#/--ignore=}" "$@" || status=1
wait $! || status=1
cat "$log"
.venv/bin/pytest "${alone[@]}" "$@" || status=1
exit $status
