#!/bin/bash
# install.sh BUILD: installs the package, moves it, and builds and runs a user's project against it.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$1" --prefix installed
mv installed moved
cmake -S "$root/tests/package" -B user -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved"
cmake --build user
moved/bin/napgnn convert "$root/examples/clubs" clubs.h5 --label club --features age,district
moved/bin/napgnn train "$root/examples/clubs" --label club --epochs 10 --out clubs
user/classify clubs
user/concurrent "$root/tests/fixtures"
user/own_aggregator clubs.h5 sweep | grep gated

library=$(find moved -name libnapgnn.so)
if { ldd "$library" && nm --dynamic --demangle "$library"; } | grep -i -E 'hdf5|boost'; then
  echo "the inference library has HDF5 or Boost in it"
  exit 1
fi
