#!/bin/bash
# mpi_test.sh MPIRUN NAPGNN: data-parallel training follows one process, and survives the death of a rank.
set -euo pipefail
napgnn=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
  OMPI_MCA_plm=isolated OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 \
  OMPI_MCA_odls_base_sigkill_timeout=0
export ASAN_OPTIONS=detect_leaks=0  # Open MPI leaks.
ranks=("$1" -n 2 "$napgnn" train)

follows() {
  rm -rf alone ranks
  "$napgnn" train "$@" --dim 8 --device cpu --out alone
  "${ranks[@]}" "$@" --dim 8 --device cpu --out ranks --json >result
  test "$(wc -l <result)" = 1
  paste -d, <(cut -d, -f4 alone/metrics.csv) <(cut -d, -f4 ranks/metrics.csv) |
    awk -F, 'NR > 1 { print; ++rows; if (!($1 > 0) || ($1 - $2) ^ 2 > (1e-4 * $1) ^ 2) wrong = 1 } END { exit wrong || !rows }'
}
follows toy:small-graphs --epochs 2 --batch-size 33 --layers 1 --dropout 0.2
follows toy:power-law --epochs 2 --fanout 3 --batch-size 500
follows toy:uniform --epochs 2 --layers 1
follows task:mode --steps 5 --length 6 --batch-size 5 --layers 1
follows clrs:bfs,dijkstra --steps 6 --val-every 2 --nodes 5 --batch-size 3 --val-samples 2 --test-samples 0

if "${ranks[@]}" absent.csv 2>errors; then exit 1; fi
test "$(grep -c '^error: absent.csv' errors)" = 1

run=(toy:small-graphs --dim 8 --layers 1 --batch-size 8 --schedule constant --warmup 0 --checkpoint-every 0 --device cpu)
"$1" -n 2 bash -c 'echo $$ >pid.$OMPI_COMM_WORLD_RANK; exec "$@"' - "$napgnn" train "${run[@]}" --epochs 100000 --out killed &
until [[ -e killed/metrics.csv ]]; do kill -0 $! && sleep 0.05; done
kill -KILL "$(cat pid.1)"
if wait $!; then exit 1; fi
epochs=$(($(wc -l <killed/metrics.csv) + 1))
"${ranks[@]}" "${run[@]}" --epochs $epochs --out killed --resume
"${ranks[@]}" "${run[@]}" --epochs $epochs --out unbroken
cmp killed/model.safetensors unbroken/model.safetensors

"$1" -n 2 bash -c 'echo $$ >pid.$OMPI_COMM_WORLD_RANK; exec "$@"' - "$napgnn" train "${run[@]}" --epochs 100000 --out stopped 2>notes &
until [[ -e stopped/metrics.csv ]]; do kill -0 $! && sleep 0.05; done
kill -TERM "$(cat pid.1)"
wait $! && status=0 || status=$?
test $status = 143
grep -q 'add --resume' notes
