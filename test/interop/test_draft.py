"""Drafts, cutting by text and word times, with real models on real speech."""

import json
import os

import jiwer
import numpy as np
import pytest
import soundfile
from conftest import DEMO, write_manifest
from praatio import textgrid

RATE = 16000
plain = jiwer.Compose(
    [jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.Strip(), jiwer.ReduceToListOfListOfWords()]
)


def error_rate(texts, drafts):
    return jiwer.wer(texts, drafts, reference_transform=plain, hypothesis_transform=plain)


def model_in(variable, command):
    return os.environ.get(variable) or pytest.skip(f"{variable}=$({command}) npm test")


@pytest.fixture
def whisper():
    return model_in("EARMARK_WHISPER_MODEL", "$EARMARK_PYTHON test/models/whisper.py")


@pytest.fixture
def ctc():
    return model_in("EARMARK_CTC_MODEL", "node test/models/ctc.js")


def untranscribed(folder, sounds, **columns):
    return write_manifest(folder, [(samples, "") for samples in sounds], **columns)


def test_whisper_writes_what_transformers_does(cli, speech, whisper, tmp_path):
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    french = soundfile.read(DEMO / "june/agent-loginok.flac", dtype="float32")[0]
    sounds, languages = [speech[0][0], speech[1][0], french], [None, None, "fr"]
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny", local_files_only=True)
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny", local_files_only=True)
    expected = []
    for samples, language in zip(sounds, languages, strict=True):
        features = processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        ids = model.generate(features, language=language, task="transcribe")
        expected.append(processor.batch_decode(ids, skip_special_tokens=True)[0].strip())

    data = untranscribed(tmp_path, sounds, lang=languages)
    drafts = cli("draft", data, "--model", whisper)
    assert [draft["text"] for draft in drafts] == expected
    assert [draft["language"] for draft in drafts] == ["en", "en", "fr"]
    # The published weights are converted by Earmark, with an 8-bit decoder.
    converted = cli("draft", data, "--model", "openai/whisper-tiny", "--redraft")
    assert error_rate(expected, [draft["text"] for draft in converted]) <= 0.1
    assert {clip["draftBy"] for clip in cli("ls", data)} == {"openai/whisper-tiny"}


def test_whisper_reads_a_long_clip_and_gives_no_words_to_noise(cli, speech, whisper, tmp_path):
    pause = np.zeros(RATE // 2, "float32")
    long = np.concatenate([part for samples, _ in speech for part in (samples, pause, pause)])
    assert len(long) > 35 * RATE
    beep = np.concatenate([pause, 0.3 * np.sin(np.arange(RATE // 2) / 3), pause])
    hiss = np.random.default_rng(0).normal(0, 0.02, 2 * RATE)
    [draft] = cli("draft", untranscribed(tmp_path, [long, beep, hiss, pause]), "--model", whisper)
    assert draft["id"] == "0.wav"
    assert error_rate(" ".join(text for _, text in speech), draft["text"]) < 0.25


def test_drafting_goes_on_after_an_undo_and_never_replaces_a_transcript(cli, speech, ctc, tmp_path):
    data = write_manifest(tmp_path, [(speech[1][0], ""), (speech[2][0], "typed"), (speech[2][0], " ")])
    drafts = cli("draft", data, "--model", ctc)
    assert error_rate([speech[1][1], speech[2][1]], [draft["text"] for draft in drafts]) < 0.25
    assert [clip["id"] for clip in cli("ls", data, "--where", "is:draft")] == ["0.wav", "2.wav"]
    cli("history", data, "--revert", 1)
    assert [clip["text"].strip() for clip in cli("ls", data)] == ["", "typed", ""]
    assert cli("draft", data, "--model", ctc) == drafts
    assert cli("draft", data, "--model", ctc) == []


def prompts():
    """The demo's English prompts that have no planted fault."""
    for line, row in enumerate((DEMO / "manifest.jsonl").read_text().splitlines(), 1):
        if line not in (7, 16, 19, 21, 30, 34, 54, 64, 90, 97) and (row := json.loads(row))["lang"] == "en":
            yield soundfile.read(DEMO / row["audio_filepath"], dtype="float32")[0], row["text"]


def join(clips, path):
    """Writes the clips with faint noise between, and gives the span in which each is within 26 dB of its peak."""
    random, parts, spans = np.random.default_rng(0), [], []
    for samples, _ in clips:
        parts.append(random.normal(0, 3e-4, int(random.uniform(0.2, 0.8) * RATE)))
        levels = np.sqrt((samples[: len(samples) // 160 * 160].reshape(-1, 160) ** 2).mean(1))
        spans.append(sum(map(len, parts)) / RATE + np.nonzero(levels > levels.max() / 20)[0][[0, -1]] / 100)
        parts.append(samples)
    soundfile.write(path, np.concatenate(parts), RATE)
    return spans


def test_a_long_recording_is_cut_in_its_true_pauses(cli, ctc, tmp_path):
    clips = [clip for clip in prompts() if len(clip[0]) < 8 * RATE][:45]
    preamble, repeated, skipped = 0, 11, 30
    spoken = [*clips[: repeated + 1], *clips[repeated:skipped], *clips[skipped + 1 :]]
    spans = join(spoken, tmp_path / "talk.flac")
    lines = [text for _, text in clips[preamble + 1 :]]
    (tmp_path / "script.txt").write_bytes("\r\n".join(["\ufeff# Telephone prompts", "", *lines]).encode())
    options = ["--text", tmp_path / "script.txt", "--model", ctc, "--max-seconds", 10]

    cut = cli("split", tmp_path / "talk.flac", *options, "--save")
    assert max(clip["end"] - clip["start"] for clip in cut) <= 10
    cuts = [clip[edge] for clip in cut for edge in ("start", "end")]
    assert np.mean([not any(on + 0.03 < time < off - 0.03 for on, off in spans) for time in cuts]) >= 0.95
    held = [[at for at, span in enumerate(spans) if clip["start"] < span.mean() < clip["end"]] for clip in cut]
    assert [clip["text"] for clip in cut] == [" ".join(spoken[at][1] for at in each) for each in held]
    left_out = set(range(len(spoken))).difference(*held)
    assert left_out in ({preamble, repeated}, {preamble, repeated + 1})
    assert [clip["text"] for clip in cli("ls", tmp_path / "talk.flac")] == [clip["text"] for clip in cut]


def read_ctm(path):
    words = {}
    for utterance, _, start, seconds, word in map(str.split, path.read_text().splitlines()):
        words.setdefault(utterance, []).append((word, float(start), float(start) + float(seconds)))
    return words


def assert_same_times(actual, expected, tolerance=1e-3):
    assert [word for word, *_ in actual] == [word for word, *_ in expected]
    np.testing.assert_allclose([times for _, *times in actual], [times for _, *times in expected], atol=tolerance)


def test_word_times_agree_in_every_format_and_follow_the_audio(cli, speech, ctc, tmp_path):
    from lhotse import CutSet, load_manifest, validate

    samples, text = speech[1]
    silence = np.zeros(RATE, "float32")
    data = write_manifest(tmp_path / "data", [(np.concatenate([silence, silence, samples, silence]), text)])

    def export(name, format, times, *options):
        cli("export", data, "--format", format, "--word-times", times, "--model", ctc, "-o", tmp_path / name, *options)
        return tmp_path / name

    def alignment(cut):
        validate(cut)
        return [(item.symbol, item.start, item.end) for item in cut.supervisions[0].alignment["word"]]

    folder = export("cuts", "lhotse", "textgrid")
    [cut] = load_manifest(folder / "cuts_train.jsonl.gz")
    words = alignment(cut)
    assert [word for word, *_ in words] == text.rstrip(".").split()
    assert 2 < words[0][1] < 2.3 and 0 < 2 + len(samples) / RATE - words[-1][2] < 0.6
    grid = textgrid.openTextgrid(folder / f"word-times/train/{cut.id}.TextGrid", False, reportingMode="error")
    assert grid.maxTimestamp == cut.duration
    assert_same_times([(label, start, end) for start, end, label in grid.getTier("words").entries], words)

    # The clip is trimmed by hand and then by the recipe, and a copy is played faster.
    cli("cut", data, "0.wav", "--start", 1)
    options = ["--set", "audio.trimZeros=true", "--augment", "speed[factor=1.25]"]
    folder = export("shar", "shar", "ctm", *options)
    original, copy = CutSet.from_shar(in_dir=folder / "train")
    lead = 2 + np.flatnonzero(samples)[0] / RATE
    starts = [start + lead for _, start, _ in alignment(original)]
    np.testing.assert_allclose(starts, [start for _, start, _ in words], atol=0.07)
    assert_same_times(alignment(copy), [(word, start / 1.25, end / 1.25) for word, start, end in alignment(original)])
    for cut in original, copy:
        assert_same_times(read_ctm(folder / "word-times/train.ctm")[cut.id], alignment(cut))
    cli("verify", folder)

    folder = export("bent", "kaldi", "ctm", "--recipe", "kaldi-fbank", "--augment", "warp")
    assert len(read_ctm(folder / "word-times/train.ctm")) == 1
    assert len(json.loads((folder / "earmark-report.json").read_text())["wordTimes"]["without"]) == 1
