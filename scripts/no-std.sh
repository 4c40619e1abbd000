#!/usr/bin/env bash
# Proves that core, sim and all that they depend on build without std, against a sysroot that has none.
source scripts/tools.sh

need_wasm_rust
target=wasm32-unknown-unknown
work=${CARGO_TARGET_DIR:-$PWD/target}/no-std
libraries=$work/sysroot/lib/rustlib/$target/lib
rm -rf "$work/sysroot"
mkdir -p "$libraries"
installed=$(PATH=$WASM_PATH rustc --print target-libdir --target $target)
for library in core alloc compiler_builtins rustc_std_workspace_core; do
  ln -s "$installed/lib$library"-* "$libraries"
done

PATH=$WASM_PATH RUSTFLAGS="--sysroot=$work/sysroot" \
  cargo check --locked --target $target --target-dir "$work" -p brimful-core -p brimful-sim
