"""The peers' side of kernels.js, on one thread.

`prepare SPEECH_DIR WORK_DIR` writes the speech at other rates and in other formats, for both sides to read.
`serve` answers each line of JSON on standard input, a task, with the CPU seconds of one pass over its files.
"""

import io
import json
import os
import sys
import time
from functools import cache
from pathlib import Path

for prefix in ("OMP_NUM", "MKL_NUM", "OPENBLAS_NUM", "NUMBA_NUM", "TF_NUM_INTRAOP", "TF_NUM_INTEROP"):
    os.environ[f"{prefix}_THREADS"] = "1"
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
sys.path.insert(0, str(Path(__file__).parents[1] / "interop"))

import references  # noqa: E402
import soundfile  # noqa: E402
import soxr  # noqa: E402


@cache
def read(path):
    return soundfile.read(path, dtype="float32")


def prepare(speech_dir, work_dir, max_seconds=120):
    total_seconds = 0
    for index, path in enumerate(sorted(Path(speech_dir).glob("*.wav"))):
        samples, rate = read(path)
        for kind in ("16000.wav", "22050.wav", "44100.wav", "48000.wav", "16000.flac", "48000.mp3"):
            new_rate = int(kind.split(".")[0])
            soundfile.write(Path(work_dir) / f"{index}-{kind}", soxr.resample(samples, rate, new_rate), new_rate)
        total_seconds += len(samples) / rate
        if total_seconds >= max_seconds:
            break


def step_for(task):
    """What a task does with one path."""
    if task["kind"] == "decode":
        return lambda path: soundfile.read(path, dtype="float32")
    if task["kind"] == "encode":
        container, subtype = {"flac": ("FLAC", "PCM_16"), "opus": ("OGG", "OPUS")}[task["codec"]]
        return lambda path: soundfile.write(io.BytesIO(), *read(path), format=container, subtype=subtype)
    if task["kind"] == "resample":
        return lambda path: soxr.resample(*read(path), 16000)
    if task["kind"] == "trim":
        import librosa

        return lambda path: librosa.effects.trim(read(path)[0])
    featurize = references.featurizer(task["preset"])
    if task["kind"] == "features":
        return lambda path: featurize(read(path)[0])
    return lambda path: featurize(soundfile.read(path, dtype="float32")[0])


def serve():
    for line in sys.stdin:
        task = json.loads(line)
        step = step_for(task)
        start = time.process_time()
        for path in task["paths"]:
            step(path)
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    {"prepare": prepare, "serve": serve}[sys.argv[1]](*sys.argv[2:])
