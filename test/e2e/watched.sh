#!/bin/sh
# Starts a program of the packaged app on Linux, and records every connection that it or a child of it makes.
set -- "$EARMARK_PROGRAM" "$@"
# Chromium has no sandbox for root, and root can write to a read-only dataset.
[ "$(id -u)" = 0 ] && set -- setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
# strace stops a new thread at every call until it makes one that is traced, and each begins with set_robust_list.
exec strace -D -f --seccomp-bpf -qq -e trace=connect,set_robust_list -e signal=none -A -o "$EARMARK_CONNECTIONS" "$@"
