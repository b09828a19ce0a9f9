"""Prints the CPU seconds that ESPnet or Lhotse takes over the task on standard input."""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path
from unittest import mock

from lhotse.dataset import DynamicBucketingSampler
from lhotse.dataset.sampling.dynamic_bucketing import estimate_duration_buckets

sys.path.append(str(Path(__file__).parents[1] / "interop"))
import batching_references as references  # noqa: E402


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def time_espnet(lengths, settings):
    """The shape files are parsed beforehand, since Earmark starts from lengths in memory too."""
    with tempfile.TemporaryDirectory() as folder:
        paths = references.write_shape_files(lengths, folder)
        name = {"numel": "num_elements"}.get(settings["sampler"], settings["sampler"])
        module = sys.modules[f"espnet2.samplers.{name}_batch_sampler"]
        shapes = {path: module.load_num_sequence_text(path, loader_type="csv_int") for path in paths}
    with mock.patch.object(module, "load_num_sequence_text", lambda path, loader_type: shapes[path]):
        return cpu_seconds(lambda: references.espnet_sampler(paths, settings))


def time_lhotse(lengths, settings, planner):
    cuts = references.cuts_of(lengths["samples"])
    buckets = settings["bucketCount"]
    if planner:
        return cpu_seconds(lambda: [estimate_duration_buckets(cuts, count) for count in range(2, buckets + 1)])
    options = {"max_duration": settings["maxSeconds"], "num_buckets": buckets, "shuffle": True}
    return cpu_seconds(lambda: sum(1 for _ in DynamicBucketingSampler(cuts, **options)))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "You are using DynamicBucketingSampler")
    task = json.load(sys.stdin)
    if task["settings"]["sampler"] == "buckets":
        print(time_lhotse(task["lengths"], task["settings"], task["planner"]))
    else:
        print(time_espnet(task["lengths"], task["settings"]))
