"""What a user would write in place of Earmark's smaller commands. Each is timed as a whole process, as they are."""

import json
import sys
from pathlib import Path


def rows_of(manifest):
    return [json.loads(line) for line in manifest.read_text().splitlines()]


def ls(manifest):
    import soundfile

    for row in rows_of(manifest):
        info = soundfile.info(manifest.parent / row["audio_filepath"])
        print(json.dumps(row | {"duration": info.duration, "sampleRate": info.samplerate, "channels": info.channels}))


def words(manifest):
    from collections import Counter

    print(Counter(word for row in rows_of(manifest) for word in row["text"].split()).most_common(50))


def fix(manifest):
    for row in rows_of(manifest):
        print(json.dumps(row | {"text": row["text"].replace("quick", "slow")}))


def batches(manifest):
    from lhotse import CutSet, Recording
    from lhotse.dataset import BucketingSampler

    cuts = CutSet.from_cuts(
        Recording.from_file(manifest.parent / r["audio_filepath"]).to_cut() for r in rows_of(manifest)
    )
    sampler = BucketingSampler(cuts, max_duration=600, num_buckets=2, shuffle=True)
    print(sum(len(batch) * max(cut.duration for cut in batch) for batch in sampler))


def features(audio):
    import numpy as np
    import soundfile
    import torch
    from torchaudio.compliance.kaldi import fbank

    samples, _ = soundfile.read(audio, dtype="float32")
    np.save(audio.with_suffix(".npy"), fbank(torch.from_numpy(samples)[None] * 32768, num_mel_bins=80).numpy())


def augment(audio):
    import soundfile
    from audiomentations import AddGaussianSNR

    samples, rate = soundfile.read(audio, dtype="float32")
    soundfile.write(audio.parent.parent / "noisy.wav", AddGaussianSNR(10, 10, p=1)(samples, rate), rate)


def verify(folder):
    import zlib
    from concurrent.futures import ThreadPoolExecutor

    def checksum(path):
        total = 0
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                total = zlib.crc32(block, total)
        return total

    with ThreadPoolExecutor() as pool:
        print(list(pool.map(checksum, (path for path in folder.rglob("*") if path.is_file()))))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
