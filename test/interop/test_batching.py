"""Earmark's samplers, collate, crops and bucket planner against ESPnet's and Lhotse's own classes."""

import json
import subprocess

import batching_references as references
import pytest
import yaml
from conftest import bundle_driver
from lhotse.dataset import DynamicBucketingSampler, DynamicCutSampler
from lhotse.dataset.sampling.base import TimeConstraint
from lhotse.dataset.sampling.dynamic_bucketing import estimate_duration_buckets

DISTRIBUTIONS = ["log-normal", "audiobook", "mixed"]
ONE_POINT = 0.01

pytestmark = pytest.mark.filterwarnings("ignore:You are using Dynamic", "ignore:We have exceeded the max_duration")


@pytest.fixture(scope="module")
def earmark():
    bundle = bundle_driver("batching")

    def run(command, **request):
        text = json.dumps({"command": command, **request})
        return json.loads(
            subprocess.run(["node", bundle], input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
        )

    return run


def padding_of(sampler, cuts):
    batches = [[cut.duration for cut in batch] for batch in sampler]
    assert sum(map(len, batches)) == len(cuts)
    return 1 - sum(map(sum, batches)) / sum(len(batch) * max(batch) for batch in batches)


def pasted_into_lhotse(plan, cuts):
    names = {"cuts": cuts}
    exec(plan["lhotse"], names)
    return names["sampler"]


def pasted_into_nemo(plan, cuts):
    """NeMo is too large to install for this. These are the Lhotse calls that its data loader makes of the settings."""
    config = yaml.safe_load(plan["nemo"])["model"]["train_ds"]
    assert config["use_lhotse"] is True
    constraint = TimeConstraint(
        max_cuts=config["batch_size"],
        max_duration=config["batch_duration"],
        quadratic_duration=config["quadratic_duration"],
    )
    if not config["use_bucketing"]:
        return DynamicCutSampler(cuts, constraint=constraint, shuffle=config["shuffle"])
    assert config["num_buckets"] == len(config["bucket_duration_bins"]) + 1
    return DynamicBucketingSampler(
        cuts,
        constraint=constraint,
        shuffle=config["shuffle"],
        duration_bins=config["bucket_duration_bins"],
        buffer_size=config["bucket_buffer_size"],
    )


@pytest.mark.parametrize(("kind", "count"), [("samplers", 2000), ("buckets", 300), ("collate", 500), ("hubert", 500)])
def test_matches_upstream(earmark, kind, count):
    found = references.references(kind, count, seed=1)
    answers = earmark("answer", kind=kind, cases=[reference["case"] for reference in found])
    for reference, answer in zip(found, answers, strict=True):
        assert answer == reference["expected"], reference["case"]


@pytest.mark.parametrize("kind", references.KINDS)
def test_committed_references_are_what_upstream_gives(kind):
    committed = json.loads(references.FIXTURE.read_text())[kind]
    assert committed == references.references(kind, len(committed), seed=0)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(("buckets", "max_seconds"), [(5, 100), (10, 600), (30, 200)])
def test_planner_predicts_and_beats_lhotse(earmark, distribution, buckets, max_seconds):
    corpus = {"distribution": distribution, "count": 25_000}
    settings = {"sampler": "buckets", "bucketCount": buckets, "maxSeconds": max_seconds}
    cuts = references.cuts_of(earmark("corpus", **corpus)["samples"])
    plan = earmark("plans", **corpus, settings=settings)[-1]

    planned = padding_of(pasted_into_lhotse(plan, cuts), cuts)
    own = padding_of(DynamicBucketingSampler(cuts, max_duration=max_seconds, num_buckets=buckets, shuffle=True), cuts)
    simulated = earmark("totals", **corpus, settings=settings | {"bucketOvershoot": True})["padding"]
    print(f"predicted {plan['padding']:.2%}, Lhotse gave {planned:.2%}, and {own:.2%} with its own edges")
    assert planned == pytest.approx(plan["padding"], abs=ONE_POINT)
    assert planned == pytest.approx(simulated, abs=ONE_POINT)
    assert planned < own


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_equal_duration_edges_are_lhotses(earmark, distribution):
    corpus = {"distribution": distribution, "count": 10_000}
    cuts = references.cuts_of(earmark("corpus", **corpus)["samples"])
    plans = earmark("plans", **corpus, settings={"bucketCount": 30, "maxSeconds": 200})
    for plan in plans[1:]:
        assert plan["equalDurationEdgesSeconds"] == sorted(set(estimate_duration_buckets(cuts, plan["buckets"])))
    own = DynamicBucketingSampler(cuts, max_duration=200, num_buckets=10, shuffle=True)
    assert padding_of(own, cuts) == pytest.approx(plans[9]["equalDurationPadding"], abs=ONE_POINT)


@pytest.mark.parametrize("paste", [pasted_into_lhotse, pasted_into_nemo])
@pytest.mark.parametrize("buckets", [1, 8])
def test_pasted_settings_work(earmark, paste, buckets):
    corpus = {"distribution": "audiobook", "count": 5000}
    cuts = references.cuts_of(earmark("corpus", **corpus)["samples"])
    plan = earmark("plans", **corpus, settings={"bucketCount": buckets, "maxSeconds": 150})[-1]
    assert padding_of(paste(plan, cuts), cuts) == pytest.approx(plan["padding"], abs=ONE_POINT)
