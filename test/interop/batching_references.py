"""Random batching cases, and what ESPnet's and Lhotse's own classes make of them.

Run this file to rewrite test/fixtures/batching/references.json. It needs Lhotse and:

    pip install --no-deps espnet==202511 typeguard==4.4.4
"""

import json
import random
import sys
import tempfile
import types
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from espnet2.samplers.build_batch_sampler import build_batch_sampler
from lhotse import CutSet, MonoCut
from lhotse.dataset import DynamicBucketingSampler

# collate_fn imports the preprocessor for noise mixing only, which is off here. Importing the real one would pull in
# every text front end, and one of those downloads data.
sys.modules["espnet2.train.preprocessor"] = types.SimpleNamespace(detect_non_silence=None)
from espnet2.train.collate_fn import CommonCollateFn, HuBERTCollateFn  # noqa: E402

FIXTURE = Path(__file__).parents[1] / "fixtures/batching/references.json"
ESPNET_SAMPLERS = ["unsorted", "sorted", "folded", "length", "numel"]
SAMPLE_RATE_HZ = 16000
WINDOW_SAMPLES, HOP_SAMPLES = 400, 320


def cuts_of(samples):
    return CutSet([MonoCut(str(clip), 0, length / SAMPLE_RATE_HZ, 0) for clip, length in enumerate(samples)])


def write_shape_files(lengths, folder):
    paths = [Path(folder, "speech_shape"), Path(folder, "text_shape")]
    for path, column, width in zip(paths, ["frames", "tokens"], ["frameWidth", "vocabularySize"], strict=True):
        path.write_text("".join(f"{clip} {length},{lengths[width]}\n" for clip, length in enumerate(lengths[column])))
    return [str(path) for path in paths]


def espnet_sampler(shape_files, settings):
    return build_batch_sampler(
        type=settings["sampler"],
        batch_size=settings["batchSize"],
        batch_bins=settings["batchBins"],
        shape_files=shape_files,
        sort_in_batch=settings["sortInBatch"],
        sort_batch=settings["sortBatches"],
        drop_last=settings["dropLast"],
        min_batch_size=settings["minBatchSize"],
        fold_lengths=[settings["foldFrames"], settings["foldTokens"]],
    )


def sampler_case(rng):
    sampler = rng.choice(ESPNET_SAMPLERS)
    count, batch_size = rng.randint(1, 40), rng.randint(1, 9)
    lengths = {
        "frames": [50 * rng.randint(1, 20) for _ in range(count)],
        "tokens": [rng.randint(0, 60) for _ in range(count)],
        "frameWidth": 8,
        "vocabularySize": 30,
    }
    settings = {
        "sampler": sampler,
        "batchSize": batch_size,
        "batchBins": 100 * rng.randint(1, 40) * (10 if sampler == "numel" else 1),
        "sortInBatch": rng.choice(["ascending", "descending"]),
        "sortBatches": rng.choice(["ascending", "descending"]),
        # ESPnet's folded sampler ignores drop_last.
        "dropLast": sampler != "folded" and rng.random() < 0.4,
        "minBatchSize": rng.randint(1, min(4, batch_size)),
        "foldFrames": rng.choice([200, 400, 800]),
        "foldTokens": rng.choice([15, 150]),
    }
    return {"lengths": lengths, "settings": settings}


def sampler_answer(case):
    with tempfile.TemporaryDirectory() as folder:
        sampler = espnet_sampler(write_shape_files(case["lengths"], folder), case["settings"])
    return [[int(key) for key in batch] for batch in sampler]


def bucket_case(rng):
    """Lengths and edges share a grid of quarter seconds, so clips land exactly on edges and on the cap."""
    edges = sorted(quarter / 4 for quarter in rng.sample(range(2, 40), rng.randint(1, 4)))
    return {
        "lengths": {"samples": [4000 * rng.randint(1, 44) for _ in range(rng.randint(1, 40))]},
        "settings": {
            "sampler": "buckets",
            "bucketEdgesSeconds": edges,
            "maxSeconds": rng.randint(8, 40),
            "bucketOvershoot": True,
        },
    }


def bucket_answer(case):
    """Sorted, since the order in which buckets take turns is random."""
    settings = case["settings"]
    sampler = DynamicBucketingSampler(
        cuts_of(case["lengths"]["samples"]),
        max_duration=settings["maxSeconds"],
        duration_bins=settings["bucketEdgesSeconds"],
    )
    return sorted([int(cut.id) for cut in batch] for batch in sampler)


def collate_case(rng):
    dtypes = ["float32", "float64", "int8", "int16", "int32", "int64"]
    names = rng.sample(["speech", "text", "speaker", "pitch"], rng.randint(1, 3))
    kinds = {name: (rng.choice(dtypes), rng.choice([[], [], [3], [2, 2]])) for name in names}

    def array(dtype, step_shape):
        shape = [rng.randint(0, 4), *step_shape]
        scale = 0.25 if dtype.startswith("float") else 1
        return {"dtype": dtype, "shape": shape, "values": [scale * rng.randint(-99, 99) for _ in np.ndindex(*shape)]}

    return {
        "items": [{name: array(*kind) for name, kind in kinds.items()} for _ in range(rng.randint(1, 4))],
        "options": {
            "intPadValue": rng.choice([-1, 0, -128]),
            "floatPadValue": rng.choice([0.0, -1.5]),
            "notSequence": [name for name in names if rng.random() < 0.3],
        },
    }


def describe(tensor):
    array = tensor.numpy()
    return {"dtype": str(array.dtype), "shape": list(array.shape), "values": array.ravel().tolist()}


def collate_answer(case):
    options = case["options"]
    items = [
        ("id", {name: np.array(a["values"], a["dtype"]).reshape(a["shape"]) for name, a in item.items()})
        for item in case["items"]
    ]
    _, batch = CommonCollateFn(options["floatPadValue"], options["intPadValue"], options["notSequence"])(items)
    return {name: describe(tensor) for name, tensor in batch.items()}


def hubert_case(rng):
    downsampling, is_random = rng.choice([1, 2]), rng.random() < 0.6

    def clip():
        samples = rng.choice(
            [rng.randint(400, 5000), WINDOW_SAMPLES + HOP_SAMPLES * rng.randint(1, 9) - rng.randint(0, 1)]
        )
        labels = (samples - WINDOW_SAMPLES) // (HOP_SAMPLES // downsampling) + 1
        return {"samples": samples, "labels": labels, "draw": rng.random() if is_random else None}

    return {
        "clips": [clip() for _ in range(rng.randint(1, 4))],
        "downsampling": downsampling,
        "pad": rng.random() < 0.25,
    }


def hubert_answer(case):
    """ESPnet is handed offsets on multiples of the hop: the only ones that Earmark draws.

    At those, past 0, ESPnet starts its labels one early. That is a trap, so such a clip is not given its first.
    """
    clips = case["clips"]
    is_random = clips[0]["draw"] is not None
    target = (max if case["pad"] else min)(clip["samples"] for clip in clips)
    offsets, items = [], []
    for clip in clips:
        labels = np.arange(clip["labels"])
        if is_random and clip["samples"] > target:
            offsets.append(HOP_SAMPLES * int(clip["draw"] * ((clip["samples"] - target) // HOP_SAMPLES + 1)))
            labels = labels[case["downsampling"] :] if offsets[-1] > 0 else labels
        items.append(("id", {"speech": np.arange(1, clip["samples"] + 1, dtype=np.float32), "text": labels}))
    collate = HuBERTCollateFn(
        int_pad_value=-1, label_downsampling=case["downsampling"], pad=case["pad"], rand_crop=is_random
    )
    with mock.patch.object(torch, "randint", side_effect=offsets):
        _, batch = collate(items)
    speech = batch.pop("speech")
    summary = {"shape": list(speech.shape), "sums": speech.double().sum(1).tolist()}
    return {"speech": summary} | {name: describe(tensor) for name, tensor in batch.items()}


KINDS = {
    "samplers": (sampler_case, sampler_answer),
    "buckets": (bucket_case, bucket_answer),
    "collate": (collate_case, collate_answer),
    "hubert": (hubert_case, hubert_answer),
}


def references(kind, count, seed):
    make_case, answer = KINDS[kind]
    rng = random.Random(seed)
    found = []
    while len(found) < count:
        case = make_case(rng)
        try:
            found.append({"case": case, "expected": answer(case)})
        except IndexError:
            # Folded runs off its list when it deals a short last batch out to too few others.
            if case.get("settings", {}).get("sampler") != "folded":
                raise
    return found


if __name__ == "__main__":
    counts = {"samplers": 100, "buckets": 20, "collate": 20, "hubert": 30}
    made = {"versions": {name: version(name) for name in ("espnet", "lhotse")}}
    made |= {kind: references(kind, count, seed=0) for kind, count in counts.items()}
    FIXTURE.write_text(json.dumps(made, separators=(",", ":")).replace('{"case"', '\n{"case"') + "\n")
