set -eu
fail() { echo "$1" >&2; exit 1; }

command -v cargo >/dev/null || fail "cargo is missing (Debian package: cargo)"
command -v cc >/dev/null || fail "cc, the linker, is missing (Debian package: gcc)"
goal="${1:-build}"
export CARGO_TARGET_DIR="${ARENA_BUILD_CACHE:-target}"

# Debian's crates need no network, so they also build in a sandbox. If they lack something
# that Cargo.toml asks for, cargo uses its default source.
set -- --offline --config 'source.crates-io.replace-with="debian"' \
  --config 'source.debian.directory="/usr/share/cargo/registry"'
if ! cargo "$@" fetch >/dev/null 2>&1; then
  set --
  cargo fetch || fail "cargo could not get the crates. With no network it needs Debian's packages:
librust-zmq-dev librust-rmp-serde-dev librust-serde-derive-dev"
fi

if [ "$goal" = test ]; then exec cargo "$@" test --release --quiet -- --nocapture; fi

# All versions of this bot share the cache, and cargo tells them apart only by their dates.
touch src/main.rs
cargo "$@" build --release --quiet
mkdir -p out
cp "$CARGO_TARGET_DIR/release/bot" out/
