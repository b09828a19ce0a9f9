#!/bin/sh
# The packed benchmark's entry. Options: --hours N of audio to export, and --json FILE for the results.
here=$(cd "$(dirname "$0")" && pwd)
if ! PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -q libvulkan.so.1; then
  export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib"
fi
exec "$here/node" "$here/dist/bench.cjs" "$@"
