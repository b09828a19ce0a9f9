#!/usr/bin/env bash
# Makes the Python environment that the interop tests and the benchmarks compare against, and prints its interpreter.
set -euo pipefail

conda_packages=(python=3.11 tensorflow-cpu=2.19 'torchaudio=2.10=cpu*' librosa=0.11 pysoundfile pytest ruff=0.16 pip)
pip_packages=(webdataset==1.0.2 soxr transformers==5.27.1 lhotse==1.33.0 sentencepiece==0.2.3
  tensorflow-datasets==4.9.10 importlib_resources datasets==5.2.0 kaldiio==2.18.1 kaldi_native_io praatio
  pyloudnorm jiwer webrtcvad-wheels==2.0.14 onnxruntime onnx)
# Only parts of these are used, so their many dependencies are not. Later typeguards break ESPnet's collate.
bare_packages=(espnet==202511 typeguard==4.4.4 silero-vad audiomentations numpy-minmax numpy-rms python-stretch)

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/earmark-test/python-$(cksum <"$0" | cut -d' ' -f1)
if [[ ! -e $prefix/.complete ]]; then
  rm -rf "$prefix"
  micromamba create -y -q --no-pyc -p "$prefix" -c conda-forge "${conda_packages[@]}"
  pip=("$prefix/bin/python" -m pip --disable-pip-version-check)
  # TensorFlow was built against these two, so pip must not replace them.
  "${pip[@]}" list --format=freeze | grep -E '^(numpy|protobuf)==' >"$prefix/constraints.txt"
  "${pip[@]}" install -q --no-compile --root-user-action=ignore -c "$prefix/constraints.txt" "${pip_packages[@]}"
  "${pip[@]}" install -q --no-compile --root-user-action=ignore --no-deps "${bare_packages[@]}"
  touch "$prefix/.complete"
fi >&2
echo "$prefix/bin/python"
