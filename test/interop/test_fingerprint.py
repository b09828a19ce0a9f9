"""The SIMD fingerprint against the same method in NumPy and SciPy."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr
from conftest import ROOT, bundle_driver

sys.path.append(str(ROOT / "test" / "bench"))
from fingerprint_peer import fingerprint


@pytest.fixture(scope="module")
def driver():
    return bundle_driver("fingerprint")


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 48000])
def test_landmarks_and_their_bits_match(driver, speech, tmp_path, rate):
    clips = [soxr.resample(samples, 16000, rate) for samples, _ in speech]
    paths = [tmp_path / f"{index}.wav" for index in range(len(clips))]
    for path, samples in zip(paths, clips, strict=True):
        soundfile.write(path, samples, rate, subtype="FLOAT")
    lines = subprocess.run(["node", driver, *paths], check=True, capture_output=True, text=True).stdout.split()

    same = total = 0
    for line, samples in zip(lines, clips, strict=True):
        ours, theirs = (np.frombuffer(each, "<u4") for each in (bytes.fromhex(line), fingerprint(samples, rate)))
        assert ours[0] == theirs[0]
        ours, theirs = ({tuple(row) for row in words[1:].reshape(-1, 3)} for words in (ours, theirs))
        same += len(ours & theirs)
        total += len(ours | theirs)
    # Rounding can tip a value that lies on a threshold. All other landmarks agree in every bit.
    assert total > 150
    assert same / total > 0.98
