"""Shar, Parquet and NeMo tarred exports in their real readers, and other libraries' shards in Earmark."""

import io
import json
import tarfile

import datasets
import lhotse
import lhotse.dataset
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
import tensorflow as tf
import webdataset
import yaml
from conftest import index_of, run_snippet, write_manifest

SPLITS = ["train"] * 7 + ["dev"] * 5


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture(scope="module")
def clips(speech):
    """Short, and exactly 16-bit."""
    return [(np.round(samples[: 9000 + 777 * n] * 32767) / 32768, text) for n, (samples, text) in enumerate(speech)]


@pytest.fixture(scope="module")
def source(clips, tmp_path_factory):
    speakers = [f"s{n % 3}" for n in range(len(clips))]
    return write_manifest(tmp_path_factory.mktemp("source"), clips, split=SPLITS, speaker=speakers)


def export(cli, path, out, *options, status=0):
    (result,) = cli("export", path, "-o", out, *options, status=status)
    return result


def run_snippets(result):
    return [clip for split in ("train", "dev") for clip in run_snippet(result["snippets"][split])]


def encode(samples, codec="WAV"):
    file = io.BytesIO()
    soundfile.write(file, (samples * 32768).astype("i2"), 16000, format=codec)
    return file.getvalue()


def assert_opens_as(cli, path, out, expected, status=0):
    """`expected` has (samples, text) by id. Earmark's view of them is taken from an export as plain files."""
    result = export(cli, path, out, "--format", "nemo", "--audio", "wav", status=status)
    rows = [json.loads(line) for file in out.glob("*.jsonl") for line in file.read_text().splitlines()]
    rows = {row["clip_id"]: row for row in rows}
    assert rows.keys() == expected.keys()
    for clip_id, (samples, text) in expected.items():
        assert rows[clip_id]["text"] == text
        np.testing.assert_array_equal(soundfile.read(out / rows[clip_id]["audio_filepath"])[0], samples)
    return rows, result


@pytest.fixture(scope="module")
def fbank(cli, source, tmp_path_factory):
    """Each clip's features, as WebDataset gives them. Other tests compare those with the reference."""
    out = tmp_path_factory.mktemp("fbank")
    export(cli, source, out, "--format", "webdataset", "--recipe", "kaldi-fbank", "--store", "features")
    samples = webdataset.WebDataset([str(tar) for tar in out.glob("*.tar")], shardshuffle=False).decode()
    return {index_of(sample["json"]["id"]): sample["features.npy"] for sample in samples}


@pytest.mark.parametrize(
    ("name", "store", "codec"),
    [
        ("shar", "both", "flac"),
        ("shar", "features", None),
        ("parquet", "audio", "wav"),
        ("parquet", "both", "flac"),
        ("parquet", "features", None),
        ("nemo-tarred", "audio", "flac"),
    ],
)
def test_snippets(cli, clips, source, fbank, tmp_path, name, store, codec):
    options = ["--format", name, "--recipe", "kaldi-fbank", "--store", store, "--shard-clips", 3]
    seen = run_snippets(export(cli, source, tmp_path / "out", *options, *(["--audio", codec] if codec else [])))
    assert [clip["text"] for clip in seen] == [text for _, text in clips]
    for n, clip in enumerate(seen):
        if store != "features":
            np.testing.assert_array_equal(clip["audio"], clips[n][0])
        if store != "audio":
            repeats = (len(clips[n][0]) + 80) // 160 - len(fbank[n]) if (name, store) == ("shar", "both") else 0
            expected = np.pad(fbank[n], [(0, repeats), (0, 0)], "edge")
            np.testing.assert_array_equal(clip["features"], expected, strict=True)
    if store != "features":
        expected = {f"{n}.wav": clip for n, clip in enumerate(clips)}
        rows, _ = assert_opens_as(cli, tmp_path / "out", tmp_path / "back", expected)
        assert [rows[clip_id]["split"] for clip_id in expected] == SPLITS


@pytest.mark.parametrize("name", ["shar", "parquet", "nemo-tarred"])
def test_opus(cli, clips, source, tmp_path, name):
    seen = run_snippets(export(cli, source, tmp_path / "out", "--format", name, "--store", "audio", "--audio", "opus"))
    for clip, (samples, _) in zip(seen, clips, strict=True):
        assert len(clip["audio"]) == len(samples)
        assert np.corrcoef(clip["audio"], samples)[0, 1] > 0.8


def test_a_parquet_folder_is_a_dataset_with_an_audio_column(cli, clips, source, tmp_path):
    out = tmp_path / "out"
    export(cli, source, out, "--format", "parquet", "--store", "audio", "--shard-clips", 4)
    loaded = datasets.load_dataset(str(out))
    assert {split: len(rows) for split, rows in loaded.items()} == {"train": 7, "dev": 5}
    assert loaded["train"].features["audio"] == datasets.Audio(sampling_rate=16000)

    table = pq.read_table(out / "data" / "train-00000-of-00002.parquet")
    table.validate(full=True)
    tokens = [line.replace("<space>", " ") for line in (out / "tokens.txt").read_text().splitlines()]
    for n, row in enumerate(table.to_pylist()):
        assert (row["id"], row["speaker"], row["num_samples"]) == (f"{n}.wav", f"s{n % 3}", len(clips[n][0]))
        assert "".join(tokens[token] for token in row["tokens"]) == clips[n][1]


def test_second_features_agree_in_shar_and_parquet(cli, source, tmp_path):
    for name in ("shar", "parquet"):
        export(cli, source, tmp_path / name, "--format", name, "--recipe", "tacotron", "--store", "features")
    rows = pq.read_table(tmp_path / "parquet" / "data" / "dev-00000-of-00001.parquet").to_pylist()
    for cut, row in zip(lhotse.CutSet.from_shar(in_dir=tmp_path / "shar" / "dev"), rows, strict=True):
        np.testing.assert_array_equal(cut.features.load(), row["features"])
        np.testing.assert_array_equal(cut.second_features.load(), row["second_features"])


@pytest.mark.parametrize("store", ["features", "both"])
@pytest.mark.parametrize("recipe", ["kaldi-fbank", "whisper", "tacotron"])
def test_shar_features_feed_lhotses_own_dataset(cli, source, tmp_path, recipe, store):
    export(cli, source, tmp_path / "out", "--format", "shar", "--recipe", recipe, "--store", store)
    cuts = lhotse.CutSet.from_cuts(list(lhotse.CutSet.from_shar(in_dir=tmp_path / "out" / "train")))
    batch = lhotse.dataset.K2SpeechRecognitionDataset()[cuts]
    assert batch["inputs"].shape[:2] == (len(cuts), max(cut.features.num_frames for cut in cuts))


def test_shar_cuts_pass_lhotses_checks(cli, source, tmp_path):
    export(cli, source, tmp_path / "out", "--format", "shar", "--store", "audio")
    cuts = list(lhotse.CutSet.from_shar(in_dir=tmp_path / "out" / "train"))
    for cut in cuts:
        lhotse.validate(cut, read_data=True)
    assert [cut.supervisions[0].custom["clip_id"] for cut in cuts] == [f"{n}.wav" for n in range(7)]


def test_nemo_shards_are_near_equal_and_match_their_manifests(cli, source, tmp_path):
    export(cli, source, tmp_path / "out", "--format", "nemo-tarred", "--shard-clips", 3)
    folder = tmp_path / "out" / "train"
    counts = []
    for shard in range(3):
        lines = (folder / "sharded_manifests" / f"manifest_{shard}.json").read_text().splitlines()
        with tarfile.open(folder / f"audio_{shard}.tar") as tar:
            listed = [(row["audio_filepath"], row["shard_id"]) for row in map(json.loads, lines)]
            assert listed == [(name, shard) for name in tar.getnames()]
        counts.append(len(lines))
    assert sorted(counts) == [2, 2, 3]
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())
    assert (metadata["num_samples_per_shard"], metadata["dataset_config"]["num_shards"]) == (2, 3)


@pytest.mark.parametrize("tar_format", ["PAX_FORMAT", "GNU_FORMAT"])
def test_webdataset_shards_open(cli, clips, tmp_path, tar_format):
    (tmp_path / "in").mkdir()
    expected = {f"말/{'long' * 30}_{n}": clip for n, clip in enumerate(clips)}
    with webdataset.ShardWriter(str(tmp_path / "in" / "test-%06d.tar"), maxcount=5, format=tar_format) as writer:
        for n, (key, (samples, text)) in enumerate(expected.items()):
            transcript = {"txt": text} if n % 2 else {"json": {"transcription": text}}
            writer.write({"__key__": key, "flac": encode(samples, "FLAC"), **transcript})
    rows, _ = assert_opens_as(cli, tmp_path / "in", tmp_path / "out", expected)
    assert {row["split"] for row in rows.values()} == {"test"}


def test_lhotses_shar_opens(cli, clips, source, tmp_path):
    def cut_of(n):
        cut = lhotse.Recording.from_file(source / f"{n}.wav").to_cut().truncate(offset=0.1).with_id(f"take.{n}")
        cut.supervisions = [lhotse.SupervisionSegment(cut.id, cut.recording_id, 0, cut.duration, text=clips[n][1])]
        return cut.compute_and_store_features(lhotse.Fbank(), lhotse.NumpyFilesWriter(tmp_path / "features"))

    (tmp_path / "in").mkdir()
    cuts = lhotse.CutSet([cut_of(n) for n in range(5)])
    cuts.to_shar(tmp_path / "in", fields={"recording": "flac", "features": "numpy"}, shard_size=2)
    expected = {f"take.{n}": (samples[1600:], text) for n, (samples, text) in enumerate(clips[:5])}
    assert_opens_as(cli, tmp_path / "in", tmp_path / "out", expected)


def test_parquet_from_datasets_opens(cli, clips, tmp_path):
    features = {"speech": datasets.Audio(), "sentence": datasets.Value("string")}
    features["label"] = datasets.ClassLabel(names=["dog", "rain"])
    columns = {
        "speech": [{"bytes": encode(samples), "path": f"{n}.wav"} for n, (samples, _) in enumerate(clips)],
        "sentence": [text for _, text in clips],
        "label": [n % 2 for n in range(len(clips))],
    }
    dataset = datasets.Dataset.from_dict(columns, datasets.Features(features))
    dataset.to_parquet(tmp_path / "in" / "data" / "validation-00000-of-00001.parquet", batch_size=5)
    rows, _ = assert_opens_as(cli, tmp_path / "in", tmp_path / "out", {f"{n}.wav": c for n, c in enumerate(clips)})
    assert (rows["3.wav"]["label"], rows["3.wav"]["split"]) == ("rain", "validation")


def test_every_kind_of_parquet_page_opens(cli, clips, source, tmp_path):
    plain = {"compression": "none", "use_dictionary": False}
    kinds = {
        "snappy": {},
        "zstd": {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0"},
        "gzip": {"compression": "gzip", "write_statistics": False},
        "brotli": {"compression": "brotli"},
        "lz4": {"compression": "lz4"},
        "dictionary": {"compression": "none"},
        "plain": plain | {"write_batch_size": 2, "data_page_size": 1},
        "second": plain | {"data_page_version": "2.0"},
        "decoded": {},
    }
    (tmp_path / "in").mkdir()
    expected = {}
    for kind, options in kinds.items():
        rows = []
        for n, (samples, text) in enumerate(clips[:7]):
            audio = {"bytes": None if n == 1 else encode(samples), "path": str(source / f"{n}.wav") if n == 1 else None}
            if kind == "decoded":
                audio = {"array": samples.tolist(), "sampling_rate": 16000}
            rows.append({"id": f"{kind}{n}", "audio": audio, "text": text})
            expected[f"{kind}{n}"] = (samples, text)
        if kind == "plain":
            rows.append({"id": "none", "audio": None, "text": "lost"})
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in" / f"{kind}.parquet", row_group_size=4, **options)
    _, result = assert_opens_as(cli, tmp_path / "in", tmp_path / "out", expected, status=1)
    assert [(clip["code"], clip["line"]) for clip in result["leftOut"]] == [("bad-row", 8)]


def test_tensorflows_compressed_records_open(cli, clips, tmp_path):
    (tmp_path / "in").mkdir()
    alphabet = sorted({character for _, text in clips for character in text})
    tokens = ["<blank>", *("<space>" if character == " " else character for character in alphabet)]
    (tmp_path / "in" / "tokens.txt").write_text("\n".join(tokens))
    expected = {}
    for number, compression in enumerate(["", "ZLIB", "GZIP"]):
        with tf.io.TFRecordWriter(str(tmp_path / "in" / f"train_{number + 1}.tfrecord"), compression) as writer:
            for n, (samples, text) in enumerate(clips[:4]):
                path = f"/data/{number}/{n}.flac"
                indices = " ".join(str(alphabet.index(character) + 1) for character in text)
                fields = {"path": path.encode(), "audio": encode(samples, "FLAC"), "indices": indices.encode()}
                features = {name: tf.train.Feature(bytes_list={"value": [value]}) for name, value in fields.items()}
                writer.write(tf.train.Example(features={"feature": features}).SerializeToString())
                expected[path] = (samples, text)
    assert_opens_as(cli, tmp_path / "in", tmp_path / "out", expected)
