#!/bin/sh
# Starts a program of the packaged app on Linux, and records every connection that it or a child of it makes.
set -- "$EARMARK_PROGRAM" "$@"
# Chromium has no sandbox for root, and root can write to a read-only dataset.
[ "$(id -u)" = 0 ] && set -- setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
exec strace -D -f --seccomp-bpf -qq -e trace=connect -e signal=none -A -o "$EARMARK_CONNECTIONS" "$@"
