# shellcheck shell=bash
# Sourced by the scripts that build for a browser. Sources setup.sh.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wgfft
target_dir=${CARGO_TARGET_DIR:-$root/target}
demo_site=$target_dir/demo
wasm_target=wasm32-unknown-unknown

has_wasm_target() {
    [[ -d $(rustc --print target-libdir --target $wasm_target) ]]
}

# Usage: wasm_cargo COMMAND [ARGS]
# Where rustup cannot add the target, conda-forge has a toolchain with it.
wasm_cargo() {
    local toolchain=$tools/wasm-toolchain path=$PATH
    if ! has_wasm_target && { [[ -x $toolchain/bin/cargo ]] || ! rustup target add $wasm_target; }; then
        [[ -x $toolchain/bin/cargo ]] ||
            micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96.0 rust-std-$wasm_target=1.96.0
        path=$toolchain/bin:$PATH
    fi
    PATH=$path project_cargo "$1" --locked --target $wasm_target "${@:2}"
}

# Leaves the whole page in $demo_site.
build_demo() {
    wasm_cargo build --package wgfft-demo --profile web --target-dir "$target_dir"
    rm -rf "$demo_site"
    cp -R "$root/demo/www" "$demo_site"
    project_cargo run --locked --package wgfft-bindgen --profile tool --target-dir "$tools/bindgen" -- \
        "$target_dir/$wasm_target/web/wgfft_demo.wasm" "$demo_site/wasm"
}
