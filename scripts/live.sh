#!/usr/bin/env bash
# Runs the tests that need a real broker. Arguments go to the test programs, so a name picks some of them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=scripts/broker.sh
. scripts/broker.sh
need_cargo
need_broker_or_skip

# shellcheck source=scripts/export-clients.sh
. scripts/export-clients.sh

cargo test --workspace --no-fail-fast -- --ignored "$@"
