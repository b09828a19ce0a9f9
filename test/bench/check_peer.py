"""Seconds that PyTorch takes to read a manifest's clips with a CTC model, once it has been imported and loaded."""

import json
import multiprocessing
import os
import sys
import time

import soundfile
import torch
from transformers import Wav2Vec2ForCTC

name, manifest = sys.argv[1:]
with open(manifest) as lines:
    paths = [json.loads(line)["audio_filepath"] for line in lines]
cores = len(os.sched_getaffinity(0))
# Threads must not have started when the processes are forked.
torch.set_num_threads(1)
model = Wav2Vec2ForCTC.from_pretrained(name).eval()


def read(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    samples = torch.from_numpy(samples.mean(axis=1))
    if rate != 16000:
        import torchaudio

        samples = torchaudio.functional.resample(samples, rate, 16000)
    with torch.inference_mode():
        return model(((samples - samples.mean()) / (samples.var() + 1e-7).sqrt())[None]).logits.argmax(-1).tolist()


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


read(paths[0])
with multiprocessing.get_context("fork").Pool(cores) as pool:
    in_processes = timed(lambda: pool.map(read, paths, chunksize=1))
torch.set_num_threads(cores)
in_threads = timed(lambda: [read(path) for path in paths])
print(json.dumps({"PyTorch, a process for each core": in_processes, "PyTorch, a thread for each core": in_threads}))
