#!/usr/bin/env bash
# run.sh BUILD WHEELS   Installs Tailrace in each way that the manual offers, and does a job with each outside the
# checkout. The install from git takes the last commit.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
wheels=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

# try NAME CHECK PIP_ARGUMENT...
try() {
  echo "== $1"
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "${@:3}"
  "$1/bin/python" -I "$checkout/tests/package/slit.py" "$2"
}

try wheel --self-contained "$(find "$wheels" -name 'tailrace-*.whl' -printf '%T@ %p\n' | sort -n | tail -1 | cut -d' ' -f2-)"
try source "" "$checkout"
try git "" "git+file://$checkout"

echo "== CMake"
cmake --install "$build" --prefix "$scratch/first"
mv first prefix
prefix/bin/tailrace pores slit.npy --voxel 1um --axes x --overwrite --quiet
cp -R "$checkout/tests/package" project
cmake -S project -B project/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror"
cmake --build project/build
project/build/slit
for header in prefix/include/tailrace/*; do g++ -std=c++20 -fsyntax-only -Iprefix/include -include "$header" -x c++ /dev/null; done
echo "All four installs work."
