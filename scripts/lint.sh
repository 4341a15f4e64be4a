#!/usr/bin/env bash
# Checks all code; any finding is an error. With --fix it only reformats. `make lint` installs the tools.
# lint.sh FILE... runs clang-tidy on those files alone.
set -euo pipefail
cd "$(dirname "$0")/.."

common_flags=(-std=c++20 -Iinclude -Isrc -Itests -isystem /usr/include/stb -idirafter "$(g++ -print-file-name=include)"
  -Wall -Wextra -Wshadow -DTAILRACE_HAS_CUDA=1 -DTAILRACE_HAS_MPI=1 '-DTAILRACE_VERSION=""' '-DTAILRACE_SOURCE=""' '-DTAILRACE_PROGRAM=""'
  '-DTAILRACE_MT607_TABLE="src/tailrace/random/mt607.dat"'
  -Xclang -analyzer-config -Xclang 'c++-stdlib-inlining=false,max-nodes=10000')

# tidy FILE [UNIT] checks UNIT as it would FILE. clang-tidy rejects the flags of nvcc and some of g++, so it is given its own.
# The analyzer stays out of the standard library and gives up early on a function, or it would take most of the time.
tidy() {
  local file=$1 unit=${2:-$1} flags=("${common_flags[@]}") cuda
  if [[ $file == python/* ]]; then
    flags+=(-iquote python/bindings -isystem "$(python -m nanobind --include_dir)"
      -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')")
  fi
  if [[ $file == */mpi/* ]]; then
    flags+=(-DOMPI_SKIP_MPICXX -isystem "$(mpicxx --showme:incdirs | cut -d ' ' -f 1)")
  fi
  if [[ $file != *.cu ]]; then
    clang-tidy --quiet "$unit" -- "${flags[@]}" -fopenmp || return
  fi
  # A kernel file is checked both ways, as it is built both ways.
  if [[ $file == *.cu || $file == *kernels.cpp || $file == examples/* ]]; then
    command -v nvcc >/dev/null || { echo "$file: not checked as CUDA, for want of nvcc"; return; }
    cuda=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
    clang-tidy --quiet "$unit" -- -x cuda "${flags[@]}" --cuda-path="$cuda" --cuda-host-only --cuda-gpu-arch=sm_90 \
      -nocudalib -Wno-unknown-cuda-version -Wno-source-uses-openmp -isystem "$cuda/include/cccl"
  fi
}

# Changes with the file, the project's headers that it includes, and the checks.
fingerprint() {
  local word
  for word in $(g++ -MM -MG -nostdinc -x c++ -D__CUDACC__ -Iinclude -Isrc -Itests "$1" 2>/dev/null) "$1" .clang-tidy \
    scripts/lint.sh scripts/requirements-lint.txt; do
    [[ ! -f $word ]] || echo "$word"
  done | xargs cksum | cat - <(command -v nvcc) | sha256sum | cut -c 1-32
}

# A line for each dozen files of one module and one kind.
batches() {
  printf '%s\n' "$@" | awk -F / '/\.(cpp|cu)$/ {
    key = $1 (NF > 2 ? $2 : "") ($2 == "tailrace" ? $3 : "") (/kernels.cpp$/) (/\.cu$/) (/\/(cpu|mpi)\//)
    files[key] = files[key] " " $0
    if (++count[key] % 12 == 0) { print files[key]; delete files[key] }
  } END { for (key in files) print files[key] }'
}

# Most of a file's time goes to its headers, so files are checked end to end as one. If that fails, perhaps only
# because their private names clash, each half is tried, down to the single files.
check() {
  local file unit half=$(($# / 2)) failed=0 marks=()
  for file; do marks+=("${mark[$file]}"); done
  if (($# == 1)); then
    tidy "$1" && touch "${marks[@]}"
    return
  fi
  unit=${marks[0]}.${1##*.}
  cat "$@" >"$unit"
  tidy "$1" "$unit" &>/dev/null || failed=1
  rm "$unit"
  if ((failed == 0)); then
    touch "${marks[@]}"
    return
  fi
  check "${@:1:half}" && failed=0
  check "${@:half+1}" && ((failed == 0))
}

# A file that has passed leaves a mark, and is not checked again until it changes.
check_changed() {
  local file changed=()
  local -A mark
  for file; do
    mark[$file]=build/lint/$(fingerprint "$file")
    [[ -e ${mark[$file]} ]] || changed+=("$file")
  done
  ((${#changed[@]} == 0)) || check "${changed[@]}"
}

mapfile -t code < <(find examples include python src tests -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' | sort)
if [[ ${1:-} == --fix ]]; then
  clang-format -i "${code[@]}"
  ruff format --quiet .
elif [[ ${1:-} == --batch ]]; then
  mkdir -p build/lint
  check_changed "${@:2}"
elif (($# > 0)); then
  batches "$@" | xargs -L 1 -P "$(nproc)" scripts/lint.sh --batch
else
  clang-format --dry-run --Werror "${code[@]}"
  shellcheck scripts/*.sh tests/package/run.sh .ci/run
  ruff format --check --quiet .
  ruff check --quiet .
  mypy bench examples python/tailrace validation
  scripts/lint.sh "${code[@]}"
  echo "No findings in ${#code[@]} C++ and CUDA files."
fi
