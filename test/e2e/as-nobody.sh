#!/bin/sh
# Chromium has no sandbox for root, so a test that runs as root starts the packaged app through this.
exec setpriv --reuid 65534 --regid 65534 --clear-groups "$EARMARK_PACKAGED_APP" "$@"
