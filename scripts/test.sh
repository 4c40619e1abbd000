#!/usr/bin/env bash
# Runs every test: Rust, a real broker, the built site in browsers, and the packages.
source scripts/tools.sh

need_cargo
cargo test --workspace --locked

# A no_std crate that uses std by mistake still builds for the host, so this builds them where std is absent.
bash scripts/no-std.sh
bash scripts/live.sh
bash scripts/hostile.sh

bash scripts/build.sh
need_node_modules
need_chromium
need_firefox
BRIMFUL=${CARGO_TARGET_DIR:-$PWD/target}/release/brimful npx playwright test
