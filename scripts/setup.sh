# shellcheck shell=bash
# Sourced by the other scripts: finds the project, and makes sure that wgpu has a driver to use.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Without this, Mesa's search for a Wayland display prints an error on a headless machine.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

project_cargo() {
    cargo "$1" --manifest-path "$root/Cargo.toml" "${@:2}"
}

apt_install() {
    local as_root=()
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

has_vulkan_loader() {
    [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *libvulkan.so.1* ]]
}

has_vulkan_driver() {
    local folder
    [[ -z ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] || return 0
    for folder in /etc /usr/share /usr/local/etc /usr/local/share "${XDG_DATA_HOME:-${HOME:-}/.local/share}"; do
        if compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null; then return 0; fi
    done
    return 1
}

# macOS and Windows always have Metal or DX12.
ensure_driver() {
    if [[ $(uname -s) != Linux ]] || { has_vulkan_loader && has_vulkan_driver; }; then
        return
    elif command -v apt-get >/dev/null; then
        echo "No Vulkan driver was found. Installing lavapipe, a software one: mesa-vulkan-drivers and libvulkan1." >&2
        apt_install mesa-vulkan-drivers libvulkan1
    else
        echo "No Vulkan driver was found. Install your card's, or the Vulkan loader and Mesa's lavapipe:" >&2
        echo "  Fedora: vulkan-loader mesa-vulkan-drivers    Arch: vulkan-icd-loader vulkan-swrast" >&2
    fi
}
