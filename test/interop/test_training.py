"""A small CTC model learns from exported shards: those of the manifest in EARMARK_TRAINING_MANIFEST, or of the demo."""

import os

import pytest
import torch
from conftest import DEMO, run_snippet
from torch import nn
from torch.nn.utils.rnn import pad_sequence

CORPUS = os.environ.get("EARMARK_TRAINING_MANIFEST")
SUBSAMPLING = 4
WIDTH = 96
EPOCHS = 30
BATCH_SIZE = 8


@pytest.fixture(autouse=True)
def one_thread():
    """The sums then repeat, and no thread waits for a core that another suite is using."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def block(inputs, kernel, **options):
    return nn.Sequential(nn.Conv1d(inputs, WIDTH, kernel, **options), nn.BatchNorm1d(WIDTH), nn.ReLU())


def loss_of(model, batch):
    """Per token. An infinite loss is not zeroed, so one clip that the export should have left out fails the test."""
    features, tokens = zip(*batch, strict=True)
    scores = model(pad_sequence(features, batch_first=True).transpose(1, 2)).permute(2, 0, 1).log_softmax(-1)
    frames = [len(each) // SUBSAMPLING for each in features]
    return nn.functional.ctc_loss(scores, torch.cat(tokens), frames, [len(each) for each in tokens], blank=0)


def test_the_audit_names_the_clips_whose_loss_is_infinite(cli, tmp_path):
    subsampling = 6  # So much that the demo's faster speech fails too.
    recipe = ["--recipe", "kaldi-fbank", "--set", f"limits.subsampling={subsampling}"]
    (report,) = cli("export", DEMO, *recipe, "--format", "webdataset", "-o", tmp_path, status=1)
    infinite = set()
    for turn in (turn for snippet in report["snippets"].values() for turn in run_snippet(snippet)):
        tokens, frames = torch.tensor(turn["tokens"]), len(turn["features"]) // subsampling
        if nn.functional.ctc_loss(torch.zeros(frames, tokens.max() + 1), tokens, [frames], [len(tokens)]).isinf():
            infinite.add(turn["sample"]["json"]["id"])
    findings = cli("audit", DEMO, *recipe, "--set", "limits.ctc=true", status=1)
    assert {finding["id"] for finding in findings if finding["code"] == "too-few-frames"} == infinite
    assert len(infinite) > 5


def test_ctc_loss_falls(cli, tmp_path):
    options = ["--recipe", "kaldi-fbank", "--set", "limits.ctc=true", "--set", f"limits.subsampling={SUBSAMPLING}"]
    options += ["--format", "webdataset", "--shard-clips", 32, "-o", tmp_path]
    # The demo has planted faults, and one of them is a transcript that is too long for CTC.
    (report,) = cli("export", CORPUS or DEMO, *options, status=0 if CORPUS else 1)
    turns = [turn for snippet in report["snippets"].values() for turn in run_snippet(snippet)]
    assert len(turns) == report["clips"]["written"] > 90
    symbols = (tmp_path / "tokens.txt").read_text().splitlines()
    assert symbols[0] == "<blank>"

    clips = [(torch.tensor(turn["features"]), torch.tensor(turn["tokens"])) for turn in turns]
    clips = [((features - features.mean(0)) / features.std(), tokens) for features, tokens in clips]
    clips.sort(key=lambda clip: len(clip[0]))
    batches = [clips[start : start + BATCH_SIZE] for start in range(0, len(clips), BATCH_SIZE)]

    torch.manual_seed(0)
    model = nn.Sequential(
        block(80, SUBSAMPLING, stride=SUBSAMPLING),
        *(block(WIDTH, 3, padding=dilation, dilation=dilation) for dilation in (1, 2, 1)),
        nn.Conv1d(WIDTH, len(symbols), 1),
    )
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    losses = torch.zeros(EPOCHS)
    for epoch in range(EPOCHS):
        for index in torch.randperm(len(batches)):
            loss = loss_of(model, batches[index])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses[epoch] += loss.item() / len(batches)

    # The loss also falls for a model that learns only how common each token is. That one does as well in reverse.
    with torch.no_grad():
        backwards = sum(loss_of(model, [(each.flip(0), tokens) for each, tokens in batch]) for batch in batches)
    backwards /= len(batches)
    assert losses.isfinite().all()
    assert losses[-1] < losses[0] / 5
    assert losses[-1] < backwards / 3
