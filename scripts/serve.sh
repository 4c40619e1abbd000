#!/usr/bin/env bash
# Serves the page on loopback, and rebuilds it when the source changes. Arguments go to Trunk, such as --port 9000.
source scripts/tools.sh

need_page_tools
with_small_wasm_rust trunk serve --release "$@"
