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

if command -v pkg-config >/dev/null; then
  export PKG_CONFIG_PATH=$(dirname "$(find "$PWD/moved" -name napgnn.pc)")
  cc "$root/examples/classify.c" $(pkg-config --cflags --libs napgnn) -o by_pkg_config
  LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./by_pkg_config clubs
fi

library=$(find moved -name libnapgnn.so)
if { ldd "$library" && nm --dynamic --demangle "$library"; } | grep -i -E 'hdf5|boost|[TW] (std|nlohmann|hwy)::'; then
  echo "the inference library has HDF5 or Boost in it, or exports another library's code"
  exit 1
fi
