"""Rewrites test/fixtures/features from the real libraries, so that the unit tests can run without them."""

import json
from pathlib import Path

import numpy as np
import references
import soundfile

FIXTURES = Path(__file__).parents[1] / "fixtures"
VALUES_PER_CASE = 6000
SWEEP_LENGTHS = range(2400, 3100)


def speech(rate):
    name = "speech.wav" if rate == 16000 else f"speech-{rate}.wav"
    return soundfile.read(FIXTURES / "audio" / name, dtype="float32")[0]


def rows_to_keep(frames, width, speech_frames):
    """Both ends, where padding shows; where the speech ends, for Whisper; and an even spread over the speech."""
    spread = np.linspace(0, min(frames, speech_frames) - 1, VALUES_PER_CASE // width).astype(int)
    edges = [0, 1, frames - 2, frames - 1, *range(speech_frames - 1, min(frames, speech_frames + 4))]
    return sorted({int(row) for row in [*spread, *edges] if row < frames})


def first_lengths(name, samples):
    """Pairs of (samples, frames) at the start of the sweep and wherever the frame count changes."""
    steps = []
    for length in SWEEP_LENGTHS:
        frames = len(references.reference_features(name, samples[:length]))
        if not steps or steps[-1][1] != frames:
            steps.append([length, frames])
    return steps


def trim_cases():
    samples = speech(22050)
    for silence, top_db, frame, hop in [
        (0, 60, 2048, 512),
        (5000, 60, 2048, 512),
        (3001, 20, 2048, 512),
        (777, 35, 401, 100),
    ]:
        start, end = references.reference_trim(np.pad(samples, silence), top_db, frame, hop)
        options = {"topDb": top_db, "frameSamples": frame, "hopSamples": hop}
        yield {"silenceSamples": silence, "options": options, "expected": {"startSample": start, "endSample": end}}


def main():
    folder = FIXTURES / "features"
    cases = {}
    for name in references.PRESETS | references.VARIANTS:
        samples = speech(references.sample_rate(name))
        values = references.reference_features(name, samples)
        frames, width = values.shape
        rows = rows_to_keep(frames, width, len(samples) // 160 if name.startswith("whisper") else frames)
        values[rows].astype("<f4").tofile(folder / f"{name}.f32")
        cases[name] = {"frames": frames, "width": width, "rows": rows, "frameSteps": first_lengths(name, samples)}

    index = {"sweepEnd": SWEEP_LENGTHS.stop, "cases": cases, "trim": list(trim_cases())}
    (folder / "index.json").write_text(json.dumps(index) + "\n")


if __name__ == "__main__":
    main()
