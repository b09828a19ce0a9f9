"""The audit's measures of real speech: against pyloudnorm, the benchmark's peer, and what was mixed in."""

import json
import subprocess
import sys

import numpy as np
import pyloudnorm
import pytest
import soundfile
import soxr
from conftest import ROOT, bundle_driver
from faults import coloured, gain, through_codec

sys.path.append(str(ROOT / "test" / "bench"))
import audit_peer


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    bundle, folder = bundle_driver("signal"), tmp_path_factory.mktemp("signal")

    def run(clips, rate=16000):
        paths = [folder / f"{index}.wav" for index in range(len(clips))]
        for path, samples in zip(paths, clips, strict=True):
            soundfile.write(path, samples, rate, subtype="FLOAT")
        lines = subprocess.run(["node", bundle, *paths], check=True, capture_output=True, text=True).stdout
        return [json.loads(line) for line in lines.splitlines()]

    return run


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 44100, 48000, 192000])
def test_loudness_matches_pyloudnorm(measure, speech, rate):
    # pyloudnorm counts a last block that is up to 50 ms short, which the standard leaves out, so none is short here.
    clips = [soxr.resample(samples, 16000, rate) * gain(-3 * index) for index, (samples, _) in enumerate(speech)]
    clips = [np.pad(clip, (0, rate))[: int((len(clip) * 10 // rate + 0.2) * rate / 10)] for clip in clips]
    meter = pyloudnorm.Meter(rate, filter_class="DeMan")
    expected = [meter.integrated_loudness(clip.astype("f8")) for clip in clips]
    assert [each["lufs"] for each in measure(clips, rate)] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_the_benchmark_peer_computes_the_same(measure, speech, rate):
    random = np.random.default_rng(0)
    clean = [soxr.resample(samples, 16000, rate) for samples, _ in speech]
    clipped = [(clip * 5).clip(-1, 1) / 2 for clip in clean[:4]]
    noisy = [np.pad(clip, rate) + coloured(len(clip) + 2 * rate, 1, random) / 200 + 0.02 for clip in clean[4:8]]
    lossy = [through_codec(clip, rate, random) for clip in clipped]
    clips = [clip.astype("f4") for clip in clean + clipped + noisy + lossy]
    tolerances = {"lufs": 0.01, "snrDb": 0.3, "startDb": 0.1, "endDb": 0.1, "bandwidthHz": 350}
    for ours, clip in zip(measure(clips, rate), clips, strict=True):
        ours["soundStart"], ours["soundEnd"] = ours["sound"].values()
        ours["clippedShare"] = ours["clipping"]["share"] if ours["clipping"] else 0
        for name, value in audit_peer.measure(clip, rate).items():
            assert ours[name] == pytest.approx(value, abs=tolerances.get(name, 1e-4)), name


@pytest.mark.parametrize("snr_db", [10, 20, 30, 45])
@pytest.mark.parametrize("slope", [0, 2])
def test_sound_holds_all_speech_and_the_noise_is_measured(measure, speech, snr_db, slope):
    random = np.random.default_rng(snr_db)
    clips, spans = [], []
    for samples, _ in speech:
        powers = samples[: len(samples) // 160 * 160].reshape(-1, 160).var(axis=1)
        spoken = np.flatnonzero(powers > powers.max() * gain(-2 * 35))
        spans.append((1 + spoken[0] / 100, 1 + (spoken[-1] + 1) / 100))
        noise = coloured(len(samples) + 32000, slope, random) * np.sqrt(powers[spoken].mean()) * gain(-snr_db)
        clips.append(np.pad(samples, 16000) + noise)
    for (start, end), measures in zip(spans, measure(clips), strict=True):
        assert start - 0.7 < measures["sound"]["startSeconds"] <= start
        assert end <= measures["sound"]["endSeconds"] < end + 0.7
        assert measures["snrDb"] == pytest.approx(snr_db, abs=6)
