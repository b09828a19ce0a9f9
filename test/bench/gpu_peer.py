"""torchaudio on CUDA, for the GPU benchmark. It needs only torch, torchaudio and NumPy, and prints one JSON object.

Clips of like length are padded into batches in pinned memory. For the export, a process for each core reads them.
Imports and CUDA's start are left out of the times, and the features are written as bare arrays.
"""

import json
import os
import sys
import time
import wave
from pathlib import Path

import numpy as np
import torch
import torchaudio

RATE, HOP, BATCH_CLIPS, KERNEL_BATCHES = 16000, 160, 64, 8


def read_batch(paths):
    clips = []
    for path in paths:
        with wave.open(str(path)) as file:
            clips.append(torch.from_numpy(np.frombuffer(file.readframes(file.getnframes()), "<i2").copy()))
    return torch.nn.utils.rnn.pad_sequence(clips, batch_first=True), [len(clip) for clip in clips]


def main(manifest, out, rounds):
    has_gpu = torch.cuda.is_available()
    if not has_gpu and os.environ.get("EARMARK_SOFTWARE_GPU") != "1":
        sys.exit("PyTorch finds no CUDA device.")
    device = "cuda" if has_gpu else "cpu"
    mel = torchaudio.transforms.MelSpectrogram(RATE, n_fft=512, win_length=400, hop_length=HOP, n_mels=80).to(device)

    def log_mel(batch):
        samples = batch.to(device, non_blocking=True)
        samples = samples / 32768 if samples.dtype == torch.int16 else samples
        features = mel(samples).clamp_(min=1e-10).log_().transpose(1, 2).contiguous()
        return torch.empty(features.shape, pin_memory=has_gpu).copy_(features).numpy()

    paths = [manifest.parent / json.loads(line)["audio_filepath"] for line in manifest.read_text().splitlines()]
    paths.sort(key=lambda path: path.stat().st_size)
    batches = [paths[at : at + BATCH_CLIPS] for at in range(0, len(paths), BATCH_CLIPS)]
    held = [read_batch(batch) for batch in batches[:: max(1, len(batches) // KERNEL_BATCHES)]]
    held = [((batch / 32768).pin_memory() if has_gpu else batch / 32768, lengths) for batch, lengths in held]

    def kernel():
        for batch, _ in held:
            log_mel(batch)
        return sum(sum(lengths) for _, lengths in held)

    def export():
        workers = len(os.sched_getaffinity(0))
        loader = torch.utils.data.DataLoader(
            batches, batch_size=None, collate_fn=read_batch, num_workers=workers, pin_memory=has_gpu
        )
        total = 0
        with open(out, "wb") as shard:
            for batch, lengths in loader:
                for features, length in zip(log_mel(batch), lengths, strict=True):
                    shard.write(features[: length // HOP + 1])
                total += sum(lengths)
        return total

    def best(work, times):
        speeds = []
        for _ in range(times):
            start = time.perf_counter()
            speeds.append(work() / RATE / (time.perf_counter() - start))
        return max(speeds)

    adapter = {"name": torch.cuda.get_device_name() if has_gpu else "the CPU, and not CUDA", "software": not has_gpu}
    name = f"torchaudio {torchaudio.__version__} on {adapter['name']}"
    with torch.inference_mode():
        print(json.dumps({"name": name, "adapter": adapter, "kernel": best(kernel, 5), "export": best(export, rounds)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
