#!/bin/bash
# run.sh BIN: runs the frozen clients, and the examples on models trained for them.
set -euo pipefail
bin=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The libraries never print.
test -z "$("$bin/client_0_1" "$root/tests/fixtures" "$scratch" 2>&1 | tee /dev/stderr; ((PIPESTATUS[0] == 0)) || echo failed)"
"$bin/c_client_0_1" "$root/tests/fixtures/runs/graph-v1"
"$bin/concurrent" "$root/tests/fixtures"

"$bin/napgnn" train "$root/examples/clubs" --label club --epochs 10 --out "$scratch/clubs"
"$bin/example_predict" "$scratch/clubs" >"$scratch/from_cpp"
"$bin/example_classify" "$scratch/clubs" >"$scratch/from_c"
test "$(wc -l <"$scratch/from_c")" = 3
diff "$scratch/from_cpp" <(cut -d ' ' -f 1 "$scratch/from_c")

"$bin/napgnn" train clrs:bellman_ford --processor mpnn --dim 8 --steps 3 --nodes 6 --batch-size 2 --val-samples 0 \
  --test-samples 0 --out "$scratch/routes"
"$bin/example_route_planner" "$scratch/routes"
