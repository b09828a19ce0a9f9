import importlib.util
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from split_references import ring_segments, webrtc_decisions

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

RATE = 16000
SILERO = Path(importlib.util.find_spec("silero_vad").origin).parent / "data"
RULE_ALONE = ["--min-speech-seconds=0", "--min-silence-seconds=0", "--pad-seconds=0", "--target-seconds=0"]


@pytest.fixture(scope="module")
def recordings(speech, tmp_path_factory):
    """Over two minutes of real clips with known gaps, clean and in pink noise; and which samples are speech or gap."""
    random = np.random.default_rng(1)
    parts, is_speech, is_gap = [], [], []
    for index, (samples, _) in enumerate(speech * 4):
        samples = samples[: len(samples) // 160 * 160] * random.uniform(0.3, 1)
        power = (samples.reshape(-1, 160) ** 2).mean(1)
        # Some clips follow each other with no gap, which leaves runs of speech that only the maximum can cut.
        gap = int(random.uniform(1, 3) * RATE) * (index % 12 > 4)
        parts += [samples, np.zeros(gap)]
        is_speech += [np.repeat(power > power.max() / 1000, 160), np.zeros(gap, bool)]
        is_gap += [np.zeros(len(samples), bool), np.ones(gap, bool)]
    clean, is_speech, is_gap = map(np.concatenate, (parts, is_speech, is_gap))
    spectrum = np.fft.rfft(random.normal(size=2**22))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)).clip(5000)))[: len(clean)]
    noise *= clean[is_speech].std() / noise.std()
    folder = tmp_path_factory.mktemp("recordings")
    for name, level in {"clean": 0, "20 dB": 0.1, "10 dB": 0.316}.items():
        soundfile.write(folder / f"{name}.wav", (clean + level * noise).clip(-1, 1), RATE)
    assert len(clean) > 120 * RATE
    return folder, is_speech, is_gap


@pytest.mark.parametrize("mode", range(4))
def test_webrtc_decides_each_frame_as_python_does(cli, recordings, mode):
    path = recordings[0] / "20 dB.wav"
    expected = webrtc_decisions(soundfile.read(path, dtype="int16")[0].tobytes(), mode)
    assert 0 < np.mean(expected) < 1
    assert [frame["speech"] for frame in cli("split", path, "--aggressiveness", mode, "--curve")] == expected
    segments = cli("split", path, "--aggressiveness", mode, *RULE_ALONE, "--max-seconds=999")
    assert [(round(each["start"] * 1000), round(each["end"] * 1000)) for each in segments] == ring_segments(expected)


def test_silero_matches_the_makers_wrapper(cli, recordings, tmp_path):
    import torch
    from silero_vad.utils_vad import OnnxWrapper

    samples = soundfile.read(recordings[0] / "20 dB.wav", dtype="float32")[0][: 65 * RATE + 77]
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    expected = OnnxWrapper(str(SILERO / "silero_vad.onnx")).audio_forward(torch.from_numpy(samples), RATE)[0].numpy()
    shutil.copy(SILERO / "silero_vad.onnx", tmp_path)
    for model in [tmp_path, SILERO / "silero_vad_16k_sequence.onnx"]:
        actual = np.array([frame["speech"] for frame in cli("split", tmp_path / "a.wav", "--model", model, "--curve")])
        assert actual.shape == expected.shape
        assert np.abs(actual - expected).max() < 1e-3


@pytest.mark.parametrize("detector", [["--vad=webrtc"], ["--model", SILERO]], ids=["webrtc", "silero"])
def test_the_speech_is_kept_and_no_segment_passes_the_maximum(cli, recordings, detector):
    folder, is_speech, is_gap = recordings
    for limit, flags in [(20, []), (4, ["--max-seconds=4"])]:
        segments = cli("split", folder, *detector, *flags)
        assert max(each["end"] - each["start"] for each in segments) <= limit
        for path in folder.iterdir():
            kept = np.zeros(len(is_speech), bool)
            for each in segments:
                kept[round(each["start"] * RATE) : round(each["end"] * RATE)] |= each["id"] == path.name
            assert kept[is_speech].mean() >= 0.99, path
            # In loud noise WebRTC hears speech everywhere.
            if path.stem == "clean" or detector[0] == "--model":
                assert kept[is_gap].mean() < 0.5, path


def test_segments_are_batched_as_coqui_does(cli, recordings, tmp_path):
    path = recordings[0] / "clean.wav"
    project = ["--project", tmp_path / "project"]
    times = [
        (round(each["start"] * 1000), round(each["end"] * 1000)) for each in cli("split", path, "--save", *project)
    ]
    usual = [span for span in times if span[1] - span[0] <= 10_000]
    expected = [usual[at : at + 8] for at in range(0, len(usual), 8)] + [[span] for span in times if span not in usual]
    assert 8 < len(usual) < len(times)
    recipe = ["--recipe", "coqui-segments", "--set", "batching.batchSize=8"]
    cli("export", path, *project, *recipe, "--format", "npz", "-o", tmp_path / "out")
    batches = [np.load(file) for file in sorted((tmp_path / "out").glob("*.npz"))]
    assert [list(zip(batch["starts"], batch["ends"], strict=True)) for batch in batches] == expected
    for batch in batches:
        assert batch["starts"].dtype == batch["features_len"].dtype == np.int32
        assert list(batch["features_len"]) == list((batch["ends"] - batch["starts"] - 32) // 20 + 1)
        assert batch["features"].shape == (len(batch["starts"]), batch["features_len"].max(), 26)
