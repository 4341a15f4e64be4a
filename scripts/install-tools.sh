#!/usr/bin/env bash
# install-tools.sh VENV [test|lint|validate|bench|wheel]   Makes a Python environment that holds the tools of that target.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$1

# shellcheck disable=SC2046
scripts/install-packages.sh python3-venv python3-dev $(sed 's/#.*//' scripts/packages.txt)
[[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
(($# > 1)) || exit 0
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "scripts/requirements-$2.txt"
[[ $2 != validate ]] || scripts/install-packages.sh dieharder
[[ $2 == lint ]] || exit 0

# LLVM 22 comes from the distribution where that has it, and otherwise from PyPI.
for tool in clang-format clang-tidy; do
  if scripts/install-packages.sh $tool-22 && command -v $tool-22 >/dev/null; then
    ln -sf "$(command -v $tool-22)" "$venv/bin/$tool"
  else
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$tool==22.*"
  fi
done
