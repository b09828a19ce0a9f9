"""The corpus for the export benchmark, and the tuned script and Lhotse's writers that Earmark is measured against.

All start from the same manifest as Earmark and have a process for each core, with their imports and start-up left out
of the time. The script writes bare arrays, with no container, checksum or report.
"""

import json
import multiprocessing
import os
import shutil
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr

DEMO = Path(__file__).parents[2] / "assets" / "demo"
# Encoding hours of MP3 would take longer than all the rest, so later clips are copies of these.
DISTINCT_MP3_CLIPS = 100


def make_corpus(folder, hours, rate, extension):
    """Clips of 2 to 16 s, cut at random from the demo's speech laid end to end."""
    parts = []
    for path in sorted(DEMO.glob("*/*.flac")):
        try:
            samples, own_rate = soundfile.read(path, dtype="float32")
        except soundfile.LibsndfileError:
            continue
        parts.append(soxr.resample(samples, own_rate, rate))
    speech = np.concatenate(parts).clip(-1, 1)
    random = np.random.default_rng(0)
    folder.mkdir(parents=True)
    with open(folder / "manifest.jsonl", "w") as manifest:
        index = seconds = 0
        counts = []
        while seconds < hours * 3600:
            if extension == "mp3" and index >= DISTINCT_MP3_CLIPS:
                count = counts[index % DISTINCT_MP3_CLIPS]
                shutil.copy(folder / f"{index % DISTINCT_MP3_CLIPS}.mp3", folder / f"{index}.mp3")
            else:
                count = int(random.uniform(2, 16) * rate)
                start = random.integers(len(speech) - count)
                soundfile.write(folder / f"{index}.{extension}", speech[start : start + count], rate)
                counts.append(count)
            text = ("the quick brown fox jumps over the lazy dog " * 6)[: 14 * count // rate]
            print(json.dumps({"audio_filepath": f"{index}.{extension}", "text": text}), file=manifest)
            index, seconds = index + 1, seconds + count / rate
    print(seconds)


def write_log_mel(manifest, out, rank, size, barrier):
    import torch
    import torchaudio

    torch.set_num_threads(1)
    mel = torchaudio.transforms.MelSpectrogram(16000, n_fft=512, win_length=400, hop_length=160, n_mels=80)
    mel(torch.zeros(16000))
    barrier.wait()
    with torch.inference_mode(), open(out / f"{rank}.bin", "wb") as shard:
        for line in manifest.read_text().splitlines()[rank::size]:
            row = json.loads(line)
            samples, rate = soundfile.read(manifest.parent / row["audio_filepath"], dtype="float32")
            if rate != 16000:
                samples = soxr.resample(samples, rate, 16000)
            shard.write(mel(torch.from_numpy(samples)).clamp_(min=1e-10).log_().T.contiguous().numpy())
            shard.write(row["text"].encode())
    barrier.wait()


def write_shar(codec, manifest, out, rank, size, barrier):
    import torch
    from lhotse import Recording, SupervisionSegment
    from lhotse.shar import SharWriter

    torch.set_num_threads(1)
    (out / str(rank)).mkdir()
    barrier.wait()
    with SharWriter(out / str(rank), fields={"recording": codec}) as writer:
        for line in manifest.read_text().splitlines()[rank::size]:
            row = json.loads(line)
            cut = Recording.from_file(manifest.parent / row["audio_filepath"]).to_cut()
            cut.supervisions = [SupervisionSegment(cut.id, cut.recording_id, 0, cut.duration, text=row["text"])]
            writer.write(cut)
    barrier.wait()


def store_features(manifest, out, rank, size, barrier):
    import torch
    from lhotse import CutSet, Fbank, FbankConfig, NumpyFilesWriter, Recording

    torch.set_num_threads(1)
    extractor = Fbank(FbankConfig(num_mel_bins=80))
    barrier.wait()
    paths = [manifest.parent / json.loads(line)["audio_filepath"] for line in manifest.read_text().splitlines()]
    recordings = map(Recording.from_file, paths[rank::size])
    cuts = CutSet.from_cuts((r if r.sampling_rate == 16000 else r.resample(16000)).to_cut() for r in recordings)
    # Plain arrays are quicker than its default, lilcom.
    stored = cuts.compute_and_store_features(
        extractor, out / str(rank), storage_type=NumpyFilesWriter, progress_bar=False
    )
    stored.to_file(out / f"{rank}.jsonl")
    barrier.wait()


def export(work, manifest, out):
    out.mkdir()
    size = len(os.sched_getaffinity(0))
    barrier = multiprocessing.Barrier(size + 1, timeout=600)
    for rank in range(size):
        multiprocessing.Process(target=work, args=(manifest, out, rank, size, barrier)).start()
    barrier.wait()
    start = time.perf_counter()
    barrier.wait()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1] == "corpus":
        make_corpus(Path(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
    else:
        work = {"log-mel": write_log_mel, "lhotse": store_features}.get(sys.argv[1], partial(write_shar, sys.argv[1]))
        export(work, Path(sys.argv[2]), Path(sys.argv[3]))
