"""Writes torchaudio's forced alignments into test/fixtures/align/references.json, beside the emissions that it holds.

conda-forge builds torchaudio without forced_align, so this needs PyPI's build, which is too large for every run:

    python -m venv /tmp/align && /tmp/align/bin/pip install torch==2.10.0 torchaudio==2.10.0 numpy
    /tmp/align/bin/python test/interop/alignment_references.py

Emissions are packed as the cache packs them. Those of `speech` are wav2vec2-base-960h's, on clips of the demo.
"""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np
import torch
import torchaudio
from torchaudio.functional import forced_align, merge_tokens

FILE = Path(__file__).parents[1] / "fixtures" / "align" / "references.json"
RANDOM_WIDTH = 5


def path_of(packed, width, ids):
    steps = np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8).reshape(1, -1, width)
    paths, scores = forced_align(torch.tensor(-((steps / 40) ** 2), dtype=torch.float32), torch.tensor([ids]))
    return paths[0], scores[0]


def random_case(rng, has_ties):
    ids = rng.integers(1, RANDOM_WIDTH, rng.integers(1, 16))
    size = (len(ids) + (ids[1:] == ids[:-1]).sum() + rng.choice([0, 1, 5, 30])) * RANDOM_WIDTH
    steps = rng.integers(0, 3, size) * 40 if has_ties else rng.integers(0, 160, size)
    packed = base64.b64encode(zlib.compress(steps.astype(np.uint8).tobytes())).decode()
    path, _ = path_of(packed, RANDOM_WIDTH, ids.tolist())
    return {"packed": packed, "ids": "".join(map(str, ids)), "path": "".join(map(str, path.tolist()))}


def word_frames(clip, vocabulary):
    words = re.findall("[A-Z']+", clip["text"].upper())
    spans = merge_tokens(*path_of(clip["packed"], len(vocabulary), [vocabulary[each] for each in "|".join(words)]))
    for word in words:
        yield f"{spans[0].start}-{spans[len(word) - 1].end}"
        spans = spans[len(word) + 1 :]


references = json.loads(FILE.read_text())
rng = np.random.default_rng(1)
references["torchaudio"] = torchaudio.__version__
references["random"] = [random_case(rng, index % 2) for index in range(200)]
for clip in references["speech"]:
    clip["frames"] = " ".join(word_frames(clip, references["vocabulary"]))
FILE.write_text(json.dumps(references, indent=2) + "\n")
