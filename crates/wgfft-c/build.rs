//! Gives the shared library the name under which it is installed.

use std::env;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_VENDOR") == "apple" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libwgfft.0.dylib");
    } else if variable("CARGO_CFG_TARGET_FAMILY") == "unix" {
        // The library has threads of its own, so `dlclose` must not unload it.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libwgfft.so.0,-z,nodelete");
    }
}
