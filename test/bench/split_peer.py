"""python split_peer.py corpus FOLDER FILES HOURS | split FOLDER | detector FILE"""

import json
import os
import sys
import time
import wave
from multiprocessing import Pool
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "test" / "interop"))

from split_references import ring_segments, webrtc_decisions  # noqa: E402


def make_corpus(folder, files, hours):
    """Long 16 kHz recordings of the demo's clips, with pauses and a little noise."""
    import numpy as np
    import soundfile

    random = np.random.default_rng(0)
    clips = [soundfile.read(path, dtype="int16")[0] for path in sorted((ROOT / "assets/demo").glob("[cj]*/*.flac"))]
    gaps = [np.zeros(random.integers(3000, 24000), "i2") for _ in range(400)]
    talk = np.concatenate([part for gap in gaps for part in (clips[random.integers(len(clips))], gap)])
    talk = talk // 2 + random.integers(-30, 30, len(talk), "i2")
    Path(folder).mkdir()
    for index in range(int(files)):
        samples = np.resize(np.roll(talk, index * 100_003), int(float(hours) * 3600 * 16000))
        soundfile.write(f"{folder}/{index}.wav", samples, 16000)


def read(path):
    with wave.open(str(path)) as file:
        return file.readframes(file.getnframes())


def segments_of(path):
    return [{"start": start / 1000, "end": end / 1000} for start, end in ring_segments(webrtc_decisions(read(path), 3))]


def split(folder):
    with Pool(len(os.sched_getaffinity(0))) as pool:
        for segments in pool.imap(segments_of, sorted(Path(folder).glob("*.wav"))):
            print("\n".join(map(json.dumps, segments)))


def detector(path):
    """The seconds that the library alone takes."""
    pcm = read(path)
    started = time.perf_counter()
    webrtc_decisions(pcm, 3)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    {"corpus": make_corpus, "split": split, "detector": detector}[sys.argv[1]](*sys.argv[2:])
