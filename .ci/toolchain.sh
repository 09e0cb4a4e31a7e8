# Sourced by the scripts that compile for other systems. Leaves on PATH a Rust that has their
# standard libraries: from conda-forge, with a compiler to match, or else from rustup.
# shellcheck shell=bash

declare -ra other_systems=(x86_64-pc-windows-msvc aarch64-apple-darwin wasm32-unknown-unknown)
declare -r toolchain=$PWD/target/toolchain

if command -v micromamba >/dev/null; then
  declare -a tools=(rust=1.96.0 "${other_systems[@]/#/rust-std-}")
  command -v npm >/dev/null || tools+=(nodejs)
  [[ -x $toolchain/bin/cargo ]] ||
    micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge "${tools[@]}"
  PATH=$toolchain/bin:$PATH
else
  rustup target add "${other_systems[@]}"
fi
