#!/usr/bin/env bash
# build-wheel.sh FOLDER   Builds a wheel for $PYTHON that carries its libraries. `make wheel` installs the tools.
set -euo pipefail
cd "$(dirname "$0")/.."
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

"${PYTHON:-python}" -m pip wheel --disable-pip-version-check --no-deps --wheel-dir "$bare" .
auditwheel repair --wheel-dir "$1" "$bare"/*.whl
