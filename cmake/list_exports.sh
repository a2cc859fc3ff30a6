#!/bin/bash
# list_exports.sh NM HEADERS OUTPUT OWN_OBJECT... -- OTHER_OBJECT...
#
# Writes the linker's version script of a shared library. Of the library's own symbols, it exports those that the
# public headers name, and those that napgnn's other libraries use.
set -euo pipefail
export LC_ALL=C
nm=$1 headers=$2 output=$3
shift 3
own=()
for (( ; $# > 0; )); do
  [[ $1 != -- ]] || { shift && break; }
  own+=("$1") && shift
done
# Without inline functions and templates, of which each user has a copy.
symbols() { "$nm" --extern-only --portability "$@" | awk 'NF > 1 && $2 != "W" { print $1 }' | sort -u; }

# A mangled name spells each identifier after its length.
public=$(grep -ohP '^(class|struct) \K\w+|^[\w:<][^(]*?\b\K\w+(?=\()' "$headers"/* | sort -u |
  awk '{ printf "%s%d%s", (NR > 1 ? "|" : ""), length, $0 }')
{
  echo '{ global:'
  {
    symbols --defined-only "${own[@]}" | grep -E "^napgnn_|^_Z(T[ISV])?NK?6napgnn(2nn)?($public)" || true
    (($# == 0)) || comm -12 <(symbols --defined-only "${own[@]}") <(symbols "$@") | grep -E '^_Z[A-Z]*6napgnn' || true
  } | sort -u | sed 's/$/;/'
  echo 'local: *; };'
} >"$output"
