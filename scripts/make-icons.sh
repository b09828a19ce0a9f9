#!/usr/bin/env bash
# Draws each system's icons from assets/icon.svg. Needs Debian's librsvg2-bin, icoutils and icnsutils.
set -euo pipefail
cd "$(dirname "$0")/.."
out=electron/installer
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for size in 16 24 32 48 64 128 256 512; do
  rsvg-convert -w $size -h $size assets/icon.svg -o $out/icons/${size}x$size.png
done
icotool --create -o $out/windows/icon.ico $out/icons/{16x16,24x24,32x32,48x48}.png --raw=$out/icons/256x256.png

# Icons in the Dock fill four fifths of their canvas.
sed 's/viewBox="0 0 512 512"/viewBox="-22 -22 556 556"/' assets/icon.svg >"$scratch/dock.svg"
for size in 16 32 128 256 512 1024; do
  rsvg-convert -w $size -h $size "$scratch/dock.svg" -o "$scratch/$size.png"
done
png2icns $out/mac/icon.icns "$scratch"/*.png >/dev/null
