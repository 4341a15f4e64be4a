#!/usr/bin/env bash
# Checks all code; any finding is an error. With --fix it only reformats. `make lint` installs the tools.
# lint.sh FILE... runs clang-tidy on those files alone.
set -euo pipefail
cd "$(dirname "$0")/.."

flags=(-std=c++20 -Iinclude -Isrc -Itests -isystem /usr/include/stb -idirafter "$(g++ -print-file-name=include)"
  -Wall -Wextra -Wshadow -DTAILRACE_HAS_CUDA=1 -DTAILRACE_HAS_MPI=1 '-DTAILRACE_VERSION=""' '-DTAILRACE_SOURCE=""' '-DTAILRACE_PROGRAM=""'
  '-DTAILRACE_MT607_TABLE="src/tailrace/random/mt607.dat"')

# clang-tidy rejects the flags of nvcc and some of g++, so it is given its own.
tidy() {
  local file=$1 cuda
  if [[ $file == python/* ]]; then
    flags+=(-isystem "$(python -m nanobind --include_dir)"
      -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')")
  fi
  if [[ $file == */mpi/* ]]; then
    flags+=(-DOMPI_SKIP_MPICXX -isystem "$(mpicxx --showme:incdirs | cut -d ' ' -f 1)")
  fi
  if [[ $file != *.cu ]]; then
    clang-tidy --quiet "$file" -- "${flags[@]}" -fopenmp
  fi
  # A kernel file is checked both ways, as it is built both ways.
  if [[ $file == *.cu || $file == *kernels.cpp || $file == examples/* ]]; then
    command -v nvcc >/dev/null || { echo "$file: not checked as CUDA, for want of nvcc"; passed=/dev/null; return; }
    cuda=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
    clang-tidy --quiet "$file" -- -x cuda "${flags[@]}" --cuda-path="$cuda" --cuda-host-only --cuda-gpu-arch=sm_90 \
      -nocudalib -Wno-unknown-cuda-version -Wno-source-uses-openmp -isystem "$cuda/include/cccl"
  fi
}

# Changes with the file, the project's headers that it includes, and the checks.
fingerprint() {
  local word
  for word in $(g++ -MM -MG -nostdinc -x c++ -D__CUDACC__ -Iinclude -Isrc -Itests "$1" 2>/dev/null) "$1" .clang-tidy \
    scripts/lint.sh scripts/requirements-lint.txt; do
    [[ ! -f $word ]] || cksum "$word"
  done | sha256sum | cut -c 1-32
}

mapfile -t code < <(find examples include python src tests -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' | sort)
if [[ ${1:-} == --fix ]]; then
  clang-format -i "${code[@]}"
  ruff format --quiet .
elif (($# > 0)); then
  mkdir -p build/lint
  for file; do
    passed=build/lint/$(fingerprint "$file")
    [[ ! -e $passed ]] || continue
    tidy "$file"
    : >"$passed"
  done
else
  clang-format --dry-run --Werror "${code[@]}"
  shellcheck scripts/*.sh tests/package/run.sh .ci/run
  ruff format --check --quiet .
  ruff check --quiet .
  mypy bench examples python/tailrace validation
  printf '%s\n' "${code[@]}" | grep -E '\.(cpp|cu)$' | xargs -n 1 -P "$(nproc)" scripts/lint.sh
  echo "No findings in ${#code[@]} C++ and CUDA files."
fi
