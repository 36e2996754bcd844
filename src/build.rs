//! The build script. On x86-64 Linux it links the binary at a fixed address.
//!
//! Relocating the tables of a movable binary takes a tenth of the time of `novel done`, on every
//! run. The stack, the heap and the system's libraries are still placed at random. To have the
//! binary placed at random too, build with `RUSTFLAGS="-C relocation-model=pic"`.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_chosen = flags.contains("relocation-model") || flags.contains("crt-static");
    if env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") && !is_chosen {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
