#!/usr/bin/env bash
# Builds the builder and deploys it to Cloudflare. `./deploy.sh --help` lists the options.
set -euo pipefail
export INIT_CWD="$PWD"
exec node "$(dirname "$0")/scripts/launch.mjs" src/cli/deploy.ts "$@"
