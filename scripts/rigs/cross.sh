# shellcheck shell=bash
# The rigs for back ends that Linux does not have source this file.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

# Sets `quick`, and chooses the tests to skip, from the rig's arguments.
# shellcheck disable=SC2034 # The rigs use `quick`.
read_arguments() {
    case $* in
        --quick) quick=1 skipped=(--skip random_kernels) ;;
        '') quick='' skipped=() ;;
        *)
            echo "Usage: $0 [--quick]" >&2
            exit 2
            ;;
    esac
}

# Type-checks the Rust and C libraries for a target. The benchmarks are left out, because one of their
# dependencies needs a C compiler for the target.
check_for() {
    RUSTFLAGS='-D warnings' cargo_for "$1" check --lib --profile tool --package wgfft --package wgfft-c
}

# Runs the unit tests that translate kernels to one back end's shading language.
translate_for() {
    project_cargo test --locked --features ndarray --lib "translation::$1::" -- --include-ignored --nocapture ${skipped[@]+"${skipped[@]}"}
}
