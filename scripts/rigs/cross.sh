# shellcheck shell=bash
# Sourced by the rigs for back ends that cannot run on Linux.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

# Sets what the rig covers from its arguments.
read_arguments() {
    case $* in
        --quick) skipped=(--skip random_kernels) ;;
        '') skipped=() ;;
        *)
            echo "Usage: $0 [--quick]" >&2
            exit 2
            ;;
    esac
}

# Only the library, since a dependency of the benchmarks needs a C compiler for the target.
check_for() {
    RUSTFLAGS='-D warnings' cargo_for "$1" check --lib --profile tool
}

# Runs the tests in one file of src/recipe/tests/translation.
translate_for() {
    project_cargo test --locked --lib "translation::$1::" -- --include-ignored --nocapture ${skipped[@]+"${skipped[@]}"}
}
