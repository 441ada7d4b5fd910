#!/usr/bin/env bash
# Tests build.sh without Docker, by giving it the environment that OSS-Fuzz would.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

export CC=clang CXX=clang++ LIB_FUZZING_ENGINE=-fsanitize=fuzzer
export CFLAGS="-O1 -fno-omit-frame-pointer -gline-tables-only -fsanitize=address,fuzzer-no-link"
export CXXFLAGS=$CFLAGS OUT="$scratch/out" WORK="$scratch/work"
mkdir "$OUT" "$WORK" "$scratch/seeds"
cd "$scratch/seeds"

fuzz() {
    "$OUT/handlebench_fuzzer" -max_total_time="$1" -artifact_prefix="$scratch/" . &>"$scratch/log"
}

fail() {
    tail -n 40 "$scratch/log"
    echo "$1" >&2
    exit 1
}

"$here/build.sh"
cmake -E tar xf "$OUT/handlebench_fuzzer_seed_corpus.zip"
fuzz 5 || fail "the built-in strategies did not pass"
grep -q 'seed corpus: files: [1-9]' "$scratch/log" || fail "the fuzzer has no seeds"

"$here/build.sh" "$here/../scripts/templates/plugin/plugin.cpp"
fuzz 2 || fail "the C++ template did not pass"

CFLAGS="$CFLAGS -DON_DESTROY=pool->live[handle.lo]=1" "$here/build.sh" "$here/../scripts/tests/plugins/minimal.c"
if fuzz 30 || ! grep -q minimal "$scratch/log"; then
    fail "the fault in a linked-in plug-in was not found"
fi
