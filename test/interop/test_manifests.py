"""Formats with an audio file for each clip: exports read by their consumers, and the consumers' datasets opened."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import datasets
import kaldiio
import lhotse
import numpy as np
import pytest
import soundfile
import torchaudio
from conftest import assert_features_match, bundle_driver, run_snippet, write_manifest
from lhotse.kaldi import export_to_kaldi, load_kaldi_data_dir
from references import reference_features

TEXTS = ['=1+1, she said "no"', "null", "007", "schön 한국어 🎧", "it's a \\ b", "The kettle is on."]
SPEAKERS = ["1", "13", "1-a", "", "Zoë B", "1"]
SPLITS = ["train", "train", "train", "train", "held-out", "held-out"]
# The shell and Kaldi's script files would each make something of this name.
AWKWARD = "my 'test' $set"


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


@pytest.fixture(scope="module")
def clips(speech):
    return {text: samples for (samples, _), text in zip(speech, TEXTS, strict=False)}


@pytest.fixture(scope="module")
def source(clips, tmp_path_factory):
    pairs = [(samples, text) for text, samples in clips.items()]
    return write_manifest(tmp_path_factory.mktemp("source"), pairs, speaker=SPEAKERS, split=SPLITS)


def export(cli, source, out, format, *options, status=0):
    """Exports, and runs each split's snippet."""
    (result,) = cli("export", source, "--format", format, "-o", out, *options, status=status)
    return {name: run_snippet(snippet) for name, snippet in result["snippets"].items()}


def assert_same_clips(loaded, clips):
    texts = {name: sorted(turn["text"] for turn in turns) for name, turns in loaded.items()}
    assert texts == {"train": sorted(TEXTS[:4]), "held-out": sorted(TEXTS[4:])}
    for turn in loaded["train"] + loaded["held-out"]:
        np.testing.assert_array_equal(turn["audio"], clips[turn["text"]])


def kaldi(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def table(path):
    return dict(line.split(" ", 1) for line in path.read_text().splitlines())


def test_nemo(cli, source, clips, tmp_path):
    loaded = export(cli, source, tmp_path / "out", "nemo", "--audio", "flac")
    assert_same_clips(loaded, clips)
    # NeMo's loader makes a Lhotse recording of each row, and trusts its rate and duration.
    for turn in loaded["train"]:
        row = turn["row"]
        recording = lhotse.Recording.from_file(tmp_path / "out" / row["audio_filepath"])
        assert (row["sampling_rate"], row["duration"]) == (recording.sampling_rate, recording.duration)


def test_coqui_csv(cli, source, clips, tmp_path):
    loaded = export(cli, source, tmp_path / "out", "coqui-csv")
    assert_same_clips(loaded, clips)
    for turn in loaded["train"]:
        assert int(turn["row"]["wav_filesize"]) == (tmp_path / "out" / turn["row"]["wav_filename"]).stat().st_size


def test_tensorflow_asr(cli, source, clips, tmp_path):
    loaded = export(cli, source, tmp_path / AWKWARD, "tensorflow-asr")
    assert_same_clips(loaded, clips)
    assert all(float(turn["duration"]) == len(turn["audio"]) / 16000 for turn in loaded["train"])


def test_ljspeech(cli, source, clips, speech, tmp_path):
    assert_same_clips(export(cli, source, tmp_path / "splits", "ljspeech"), clips)

    texts = ['"Wait for me', 'It rained, "hard".', "We left."]
    quoted = write_manifest(
        tmp_path / "quoted", [(samples, text) for (samples, _), text in zip(speech, texts, strict=False)]
    )
    out = tmp_path / "LJSpeech-1.1"
    (turns,) = export(cli, quoted, out, "ljspeech", status=1).values()
    assert [turn["text"] for turn in turns] == texts[1:]
    assert "starts with a quote" in (out / "earmark-report.json").read_text()
    with open(out / "metadata.csv") as file:
        assert [row[-1] for row in csv.reader(file, delimiter="|")] == texts[1:]
    for (audio, _, _, text), turn in zip(torchaudio.datasets.LJSPEECH(tmp_path), turns, strict=True):
        assert text == turn["text"]
        np.testing.assert_array_equal(audio[0], turn["audio"])


@pytest.mark.parametrize("codec", ["flac", "opus"])
def test_lhotse(cli, source, clips, tmp_path, codec):
    out = tmp_path / AWKWARD
    loaded = export(cli, source, out, "lhotse", "--audio", codec)
    if codec == "flac":
        assert_same_clips(loaded, clips)
    for turn in loaded["train"]:
        assert np.corrcoef(turn["audio"], clips[turn["text"]])[0, 1] > 0.95
    cuts, recordings, supervisions = (
        lhotse.load_manifest(out / f"{kind}_train.jsonl.gz") for kind in ["cuts", "recordings", "supervisions"]
    )
    lhotse.validate(cuts, read_data=True)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    assert [(one.clip_id, one.speaker or "") for one in supervisions] == [(f"{n}.wav", SPEAKERS[n]) for n in range(4)]


def test_audiofolder(cli, source, clips, speech, tmp_path):
    loaded = export(cli, source, tmp_path / "splits", "audiofolder", "--audio", "flac")
    assert_same_clips(loaded, clips)
    assert isinstance(datasets.load_dataset(str(tmp_path / "splits"))["held.out"].features["audio"], datasets.Audio)

    flat = tmp_path / "flat"
    flat.mkdir()
    for (samples, text), name in zip(speech, ["morning_bus", "night_train_01", "test_2"], strict=False):
        soundfile.write(flat / f"{name}.wav", samples, 16000)
        (flat / f"{name}.txt").write_text(text)
    (turns,) = export(cli, flat, tmp_path / "unsplit", "audiofolder", "--audio", "opus").values()
    assert [len(turn["audio"]) for turn in turns] == [len(samples) for samples, _ in speech[:3]]
    assert [turn["text"] for turn in turns] == [text for _, text in speech[:3]]


@pytest.mark.parametrize("codec", ["wav", "flac"])
def test_kaldi(cli, source, clips, tmp_path, codec):
    out = tmp_path / AWKWARD
    loaded = export(cli, source, out, "kaldi", "--audio", codec, "--store", "both", "--recipe", "kaldi-fbank")
    assert_same_clips(loaded, clips)
    for turn in loaded["train"]:
        assert_features_match(turn["features"], reference_features("kaldi-fbank", turn["audio"].astype("f4")))

    # The "s" makes Kaldi insist on sorted keys.
    data = out / "data" / "train"
    assert (
        kaldi("feat-to-len", f"scp,s:{data}/feats.scp", "ark,t:-").split()
        == (data / "utt2num_frames").read_text().split()
    )
    kaldi("wav-copy", f"scp,s:{data}/wav.scp", f"ark:{tmp_path}/wav.ark")
    texts = table(data / "text")
    copied = dict(kaldiio.load_ark(str(tmp_path / "wav.ark")))
    assert list(copied) == list(texts)
    for utterance, (_, samples) in copied.items():
        np.testing.assert_array_equal(samples / 32768, clips[texts[utterance]])
    (ark,) = (out / "features" / "train").iterdir()
    assert sorted(kaldi("feat-to-len", f"ark:{ark}", "ark,t:-").split()[::2]) == list(texts)
    for name, order in [("utt2spk", "-k2"), ("utt2spk", "-uk1,1"), ("spk2utt", "-uk1,1")]:
        subprocess.run(["sort", "-c", order, data / name], env={"LC_ALL": "C"}, check=True)
    recordings, supervisions, _ = load_kaldi_data_dir(data, 16000)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)

    cuts = lhotse.CutSet.from_manifests(*load_kaldi_data_dir(data, 16000, frame_shift=0.01))
    lhotse.validate(cuts, read_data=True)
    assert sorted(one.text for cut in cuts for one in cut.supervisions) == sorted(texts.values())
    assert all(cut.has_features for cut in cuts)


def opened(cli, path, out):
    """What Earmark makes of a dataset, as {id: (text, speaker, split, samples)}."""
    found = {}
    for turns in export(cli, path, out, "nemo").values():
        for turn in turns:
            row = turn["row"]
            found[row["clip_id"]] = (row["text"], row.get("speaker"), row.get("split"), turn["audio"])
    return found


@pytest.fixture(scope="module")
def stored_features():
    """Gives the matrices that Earmark finds in a dataset, by id."""
    bundle = bundle_driver("stored-features")

    def read(path):
        lines = subprocess.run(["node", bundle, path], stdout=subprocess.PIPE, check=True).stdout.splitlines()
        return {row["id"]: np.reshape(row["values"], row["shape"]) for row in map(json.loads, lines)}

    return read


@pytest.fixture
def meeting(speech, tmp_path):
    """A stereo recording with a speaker on each channel."""
    sides = [np.concatenate([samples for samples, _ in half])[:64000] for half in (speech[:6], speech[6:])]
    soundfile.write(tmp_path / "meeting.wav", np.stack(sides, axis=1), 16000)
    recordings = lhotse.RecordingSet.from_recordings([lhotse.Recording.from_file(tmp_path / "meeting.wav")])
    supervisions = lhotse.SupervisionSet.from_segments(
        lhotse.SupervisionSegment(f"s{side}-{n}", "meeting", start, 0.75, side, text=TEXTS[n], speaker=f"s{side}")
        for n, (start, side) in enumerate([(0.5, 0), (1.125, 1), (2.25, 0), (3.1, 1)])
    )
    return recordings, supervisions


@pytest.mark.parametrize("form", ["pair", "cuts", "padded"])
def test_opens_lhotse(cli, meeting, tmp_path, form):
    recordings, supervisions = meeting
    folder = tmp_path / "manifests"
    folder.mkdir()
    cuts = lhotse.CutSet.from_manifests(recordings, supervisions)
    if form == "pair":
        recordings.to_file(folder / "talk_recordings_dev.jsonl.gz")
        supervisions.to_file(folder / "talk_supervisions_dev.json")
    elif form == "cuts":
        lhotse.CutSet([cuts[0].truncate(offset=0.25)]).to_file(folder / "talk_cuts_dev.jsonl.gz")
    else:
        trimmed = cuts.trim_to_supervisions(keep_overlapping=False)
        trimmed.pad(duration=2, direction="both").to_file(folder / "talk_cuts_dev.jsonl")

    found = opened(cli, folder, tmp_path / "out")
    assert sorted(found) == sorted(supervisions.ids)
    for one in supervisions:
        assert found[one.id][:3] == (one.text, one.speaker, "dev")
        np.testing.assert_array_equal(found[one.id][3], recordings[0].load_audio(one.channel, one.start, 0.75)[0])


def test_lists_lhotse_cuts_that_no_file_holds(cli, meeting, tmp_path):
    first, second, third, _ = lhotse.CutSet.from_manifests(*meeting).trim_to_supervisions(keep_overlapping=False)
    cuts = [first.perturb_speed(1.1), first.mix(second, snr=10), second.perturb_volume(2), third.resample(8000)]
    lhotse.CutSet(cuts).to_file(tmp_path / "cuts.jsonl.gz")
    (clip,) = cli("ls", tmp_path / "cuts.jsonl.gz", status=1)
    assert (clip["id"], clip["start"], clip["duration"]) == ("s0-2", 2.25, 0.75)


def test_opens_kaldi_from_lhotse(cli, meeting, tmp_path):
    recordings, supervisions = meeting
    export_to_kaldi(recordings, supervisions, tmp_path / "dev")
    assert re.search(r"ffmpeg .*\|$", (tmp_path / "dev" / "wav.scp").read_text(), re.MULTILINE)
    found = {text: rest for text, *rest in opened(cli, tmp_path / "dev", tmp_path / "out").values()}
    assert len(found) == 4
    for one in supervisions:
        assert found[one.text][:2] == [one.speaker, "dev"]
        np.testing.assert_array_equal(found[one.text][2], recordings[0].load_audio(one.channel, one.start, 0.75)[0])


def test_opens_kaldiio_archives(cli, clips, tmp_path):
    waves = {f"u{n}": (16000, (samples * 32768).astype("i2")) for n, samples in enumerate(clips.values())}
    first, second = dict(list(waves.items())[:3]), dict(list(waves.items())[3:])
    scp = str(tmp_path / "wav.scp")
    kaldiio.save_ark(str(tmp_path / "wav.ark"), first, scp=scp)
    kaldiio.save_ark(
        str(tmp_path / "flac.ark"),
        second,
        scp=scp,
        append=True,
        write_function="soundfile",
        write_kwargs={"format": "flac"},
    )
    (tmp_path / "text").write_text("".join(f"u{n} {text}\n" for n, text in enumerate(TEXTS)))
    found = opened(cli, tmp_path, tmp_path / "out")
    assert [text for text, *_ in found.values()] == TEXTS
    for text, *_, samples in found.values():
        np.testing.assert_array_equal(samples, clips[text])


def test_opens_kaldi_features(stored_features, tmp_path):
    matrix = np.random.default_rng(0).normal(-5, 4, (50, 13))
    kaldiio.save_ark(
        str(tmp_path / "plain.ark"), {"double": matrix, "single": matrix.astype("f4")}, scp=str(tmp_path / "plain.scp")
    )
    entries = table(tmp_path / "plain.scp")
    for method in [2, 3, 5]:
        outputs = f"ark,scp:{tmp_path}/{method}.ark,{tmp_path}/{method}.scp"
        kaldi("copy-feats", "--compress=true", f"--compression-method={method}", f"scp:{tmp_path}/plain.scp", outputs)
        entries[f"method{method}"] = table(tmp_path / f"{method}.scp")["single"]
    entries["rows"] = entries["method2"] + "[10:29]"
    (tmp_path / "feats.scp").write_text("".join(f"{key} {value}\n" for key, value in entries.items()))

    kaldi("copy-feats", f"scp:{tmp_path}/feats.scp", f"ark:{tmp_path}/expected.ark")
    expected, found = dict(kaldiio.load_ark(str(tmp_path / "expected.ark"))), stored_features(tmp_path)
    assert list(found) == list(expected) == list(entries)
    for key, values in expected.items():
        np.testing.assert_allclose(found[key], values, rtol=0, atol=1e-5)


def test_opens_lhotse_features(stored_features, meeting, tmp_path):
    cuts = lhotse.CutSet.from_manifests(*meeting)[0].to_mono()
    with lhotse.NumpyFilesWriter(tmp_path / "features") as writer:
        cuts = lhotse.CutSet([cut.compute_and_store_features(lhotse.Fbank(), writer) for cut in cuts])
    cuts.drop_recordings().to_file(tmp_path / "cuts.jsonl.gz")
    found = stored_features(tmp_path)
    assert len(found) == 4
    for cut in cuts.trim_to_supervisions(keep_overlapping=False):
        np.testing.assert_array_equal(found[cut.supervisions[0].id], cut.load_features())


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_opens_audiofolder(cli, clips, tmp_path, kind):
    folder = tmp_path / "set"
    for split, texts in {"train": TEXTS[:4], "test": [TEXTS[4], 'Two lines,\n"one" text']}.items():
        (folder / split / "clips").mkdir(parents=True)
        names = [f"clips/{n}.flac" for n in range(len(texts))]
        for name, samples in zip(names, list(clips.values())[len(texts) - 2 :], strict=False):
            soundfile.write(folder / split / name, samples, 16000)
        metadata = datasets.Dataset.from_dict({"file_name": names, "what_was_said": texts})
        (metadata.to_csv if kind == "csv" else metadata.to_json)(folder / split / f"metadata.{kind}")

    found = {(split, text): samples for text, _, split, samples in opened(cli, folder, tmp_path / "out").values()}
    assert len(found) == 6
    for split, rows in datasets.load_dataset("audiofolder", data_dir=folder).items():
        for row in rows:
            # `datasets` reads the transcript "null" in a CSV file as missing.
            np.testing.assert_array_equal(found[split, row["what_was_said"] or "null"], row["audio"]["array"])
