set -eu
fail() { echo "$1" >&2; exit 1; }

command -v node >/dev/null || fail "node is missing (Debian package: nodejs)"
if [ ! -d node_modules ]; then
  command -v npm >/dev/null || fail "npm is missing (Debian package: npm)"
  npm install --no-package-lock --no-audit --no-fund --fetch-retries=0 ||
    fail "The packages are missing. Run 'npm install' in the bot's folder, with a network."
fi
for file in *.js; do node --check "$file"; done
