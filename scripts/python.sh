# shellcheck shell=bash
# The scripts that check the Python package source this file, after setup.sh.

# shellcheck disable=SC2154 # setup.sh sets these.
python=$tools/python-package python_package=$root/crates/wgfft-python

ensure_python_environment() {
    ensure_python_tools "$python" numpy scipy hypothesis mpmath pytest pytest-xdist ruff mypy maturin
}

# Usage: build_wheel FOLDER
# The dev profile shares its dependencies with the Rust tests.
build_wheel() {
    rm -rf "$1"
    (cd "$python_package" && "$python/bin/maturin" build --quiet --locked --profile dev --interpreter "$python/bin/python" --out "$1")
}

# Builds the package, and makes it importable. It is not installed, because checkouts share the environment.
use_python_package() {
    # shellcheck disable=SC2154 # setup.sh sets this.
    local folder=$target_dir/python
    ensure_python_environment
    build_wheel "$folder"
    "$python/bin/python" -m zipfile --extract "$folder"/*.whl "$folder/site"
    export PYTHONPATH=$folder/site PYTHONDONTWRITEBYTECODE=1
}
