//! Chooses how the inner interpreter dispatches, and how the binary is linked.
//!
//! Stable Rust does not promise sibling calls. rustc makes them in optimised builds
//! without debug assertions on the targets below, and CI disassembles the release binary
//! to hold it to that. Every other build runs the same handlers from a plain loop, as
//! does one made with `SYFORTH_PORTABLE` set.

use std::env::{var, var_os};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SYFORTH_PORTABLE");
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    let optimised = var("OPT_LEVEL").is_ok_and(|level| ["1", "2", "3"].contains(&&*level));
    let supported = var("CARGO_CFG_TARGET_ARCH").is_ok_and(|a| a == "x86_64" || a == "aarch64");
    let asserting = var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    if optimised && supported && !asserting && var_os("SYFORTH_PORTABLE").is_none() {
        println!("cargo::rustc-cfg=sibling_calls");
    }

    // In a position-independent binary, the loader would patch the table of handlers at each
    // start, which takes a tenth of the time of a short program.
    let is_glibc = var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if is_glibc && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
