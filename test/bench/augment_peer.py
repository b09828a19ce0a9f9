"""The noise and rooms for the augmentation benchmark, and the audiomentations script that Earmark is measured against.

It runs as the export's peers do. It decodes each clip once, and writes it and its copies as bare 16-bit samples.
Its speed perturbation is `Resample`, which is soxr, with the result taken to be at the old rate.
"""

import json
import os
import sys
import time
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import soundfile
from export_peer import export

RATE = 16000


def make_sounds(folder):
    """40 minutes of noise, which is more than Earmark's workers keep decoded, and 50 rooms of half a second."""
    random = np.random.default_rng(0)
    for name in ["noise", "rooms"]:
        (folder / name).mkdir(parents=True)
    for index in range(40):
        soundfile.write(folder / "noise" / f"{index}.wav", random.normal(0, 0.1, 60 * RATE), RATE)
    for index in range(50):
        response = random.normal(0, 0.05, RATE // 2) * np.geomspace(1, 1e-3, RATE // 2)
        response[0] = 0.9
        soundfile.write(folder / "rooms" / f"{index}.wav", response, RATE)


def warm_chain(sounds):
    from audiomentations import AddBackgroundNoise, ApplyImpulseResponse, Compose, Resample

    chain = Compose(
        [
            Resample(round(RATE / 1.1), round(RATE / 0.9), p=1),
            ApplyImpulseResponse(sounds / "rooms", p=1),
            AddBackgroundNoise(sounds / "noise", min_snr_db=10, max_snr_db=20, p=1),
        ]
    )
    chain(np.random.default_rng(0).normal(0, 0.1, RATE).astype("f4"), RATE)
    return chain


def time_chain(sounds, paths):
    clips = [soundfile.read(path, dtype="float32")[0] for path in paths]
    chain = warm_chain(sounds)
    seconds = []
    for _ in range(3):
        start = time.process_time()
        for samples in clips:
            chain(samples, RATE)
        seconds.append(time.process_time() - start)
    print(min(seconds))


def write_copies(sounds, copies, manifest, out, rank, size, barrier):
    chain = warm_chain(sounds)
    barrier.wait()
    with open(out / f"{rank}.bin", "wb") as shard:
        for line in manifest.read_text().splitlines()[rank::size]:
            integers, _ = soundfile.read(manifest.parent / json.loads(line)["audio_filepath"], dtype="int16")
            shard.write(integers)
            samples = integers * np.float32(1 / 32768)
            for _ in range(copies):
                shard.write((chain(samples, RATE) * 32767).astype("i2"))
    barrier.wait()


if __name__ == "__main__":
    if sys.argv[1] == "sounds":
        make_sounds(Path(sys.argv[2]))
    elif sys.argv[1] == "chain":
        time_chain(Path(sys.argv[2]), sys.argv[3:])
    else:
        export(partial(write_copies, Path(sys.argv[1]), int(sys.argv[2])), Path(sys.argv[3]), Path(sys.argv[4]))
