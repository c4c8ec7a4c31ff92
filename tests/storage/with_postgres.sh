#!/usr/bin/env bash
# Runs a command beside a throw-away PostgreSQL cluster: with_postgres.sh PYTHON [ARGUMENT...]
# POSTGRES_BIN names the folder that holds initdb. Without it a server is found, or installed.
set -euo pipefail

work="$(mktemp -d)"
# Not in the checkout, which the server's user may not be able to reach. Downloads are cached.
fetched="$work/server"

installed() {
    local initdb
    for initdb in /usr/lib/postgresql/*/bin/initdb "$(command -v initdb)" "$fetched/bin/initdb"; do
        if [ -x "$initdb" ]; then
            dirname "$(readlink -f "$initdb")"
            return
        fi
    done
    return 1
}

# conda-forge's first: it needs no root, and starts no system-wide cluster.
fetch() {
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$fetched" --override-channels \
            --channel conda-forge postgresql
    elif [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y postgresql
    else
        echo "Found no PostgreSQL server. Install one, or micromamba to fetch it." >&2
        return 1
    fi
}

# The server refuses to run as root.
server() {
    local as=()
    [ "$(id -u)" != 0 ] || as=(runuser -u nobody --)
    (cd "$work" && ${as[@]+"${as[@]}"} "$@")
}

clean_up() {
    if [ -f "$work/data/postmaster.pid" ]; then
        server "$bin/pg_ctl" stop --silent --pgdata data --mode immediate || true
    fi
    rm -rf "$work"
}
trap clean_up EXIT

AIMEMORY_POSTGRES_PASSWORD="$("$1" -c 'import secrets; print(secrets.token_hex())')"
AIMEMORY_POSTGRES_PORT="$("$1" -c \
    'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')"
export AIMEMORY_POSTGRES_PASSWORD AIMEMORY_POSTGRES_PORT
echo "$AIMEMORY_POSTGRES_PASSWORD" >"$work/password"

[ "$(id -u)" != 0 ] || chown -R nobody "$work"
bin="${POSTGRES_BIN:-$(installed || { fetch >&2 && installed; })}"

server "$bin/initdb" --pgdata data --username red --pwfile password --auth scram-sha-256 \
    --encoding UTF8 --no-locale --no-sync >/dev/null
server "$bin/pg_ctl" start --silent --wait --pgdata data --log log --options \
    "-h 127.0.0.1 -p $AIMEMORY_POSTGRES_PORT -c unix_socket_directories= -c fsync=off" ||
    { cat "$work/log" >&2; exit 1; }
"$bin/postgres" --version
"$@"
