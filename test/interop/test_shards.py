"""Shards that the command line wrote, read back by the libraries that trainers use."""

import io
import json
import tarfile

import numpy as np
import pytest
import soundfile
import tensorflow as tf
import webdataset
from conftest import DEMO, assert_features_match, index_of, write_manifest
from references import reference_features

STRING = tf.io.FixedLenFeature([], tf.string)
INTEGER = tf.io.FixedLenFeature([], tf.int64)


def sequence(dtype):
    return tf.io.FixedLenSequenceFeature([], dtype, allow_missing=True)


def read_records(files, schema, compression=None):
    records = tf.data.TFRecordDataset([str(file) for file in files], compression_type=compression)
    return list(records.map(lambda record: tf.io.parse_single_example(record, schema)).as_numpy_iterator())


def decode_tokens(folder, ids):
    tokens = (folder / "tokens.txt").read_text().split("\n")
    return "".join(tokens[index] for index in ids).replace("<space>", " ")


@pytest.mark.parametrize("recipe", ["coqui-stt", "kaldi-fbank", "tensorflow-asr", "whisper", "whisper-128"])
def test_features_command(cli, speech, tmp_path, recipe):
    samples = np.concatenate([samples for samples, _ in speech[:6]])
    source = write_manifest(tmp_path, [(samples, "")]) / "0.wav"
    cli("features", source, "--recipe", recipe, "-o", tmp_path / "features.npy")
    assert_features_match(np.load(tmp_path / "features.npy"), reference_features(recipe, samples))


@pytest.mark.parametrize("recipe", ["coqui-stt", "kaldi-fbank"])
def test_tfrecord(cli, speech, tmp_path, recipe):
    source, out = write_manifest(tmp_path / "source", speech), tmp_path / "out"
    cli("edit", source, "1.wav", "--text", "#1 schön 한국어 🎧")
    cli("edit", source, "2.wav", "--exclude")
    cli("export", source, "--format", "tfrecord", "--recipe", recipe, "--store", "both", "--shard-clips", 4, "-o", out)

    schema = {"id": STRING, "text": STRING, "audio": STRING, "sample_rate": INTEGER, "tokens": sequence(tf.int64)}
    schema |= {"features": sequence(tf.float32), "features_shape": sequence(tf.int64)}
    records = read_records(sorted(out.glob("*.tfrecord")), schema)
    assert [index_of(record["id"].decode()) for record in records] == [0, 1, *range(3, 12)]
    expected = []
    for record in records:
        index = index_of(record["id"].decode())
        samples, text = speech[index]
        text = "#1 schön 한국어 🎧" if index == 1 else text
        assert record["text"].decode() == decode_tokens(out, record["tokens"]) == text
        audio, rate = tf.audio.decode_wav(record["audio"])
        assert rate == record["sample_rate"] == 16000
        np.testing.assert_array_equal(audio[:, 0], samples)
        expected.append(reference_features(recipe, samples))
    actual = [record["features"].reshape(record["features_shape"]) for record in records]
    assert [len(features) for features in actual] == [len(features) for features in expected]
    assert_features_match(np.concatenate(actual), np.concatenate(expected))


def test_webdataset(cli, speech, tmp_path):
    source, out = write_manifest(tmp_path / "source", speech), tmp_path / "out"
    options = ["--recipe", "kaldi-fbank", "--store", "both", "--shard-clips", 5]
    cli("export", source, "--format", "webdataset", *options, "-o", out)
    samples = list(webdataset.WebDataset(f"{out}/train-{{00000..00002}}.tar", shardshuffle=False).decode())
    assert [sample["json"]["id"] for sample in samples] == [f"{index}.wav" for index in range(12)]
    for sample, (audio, text) in zip(samples, speech, strict=True):
        assert sample["txt"] == decode_tokens(out, sample["json"]["tokens"]) == text
        np.testing.assert_array_equal(soundfile.read(io.BytesIO(sample["wav"]), dtype="float32")[0], audio)
    expected = np.concatenate([reference_features("kaldi-fbank", audio) for audio, _ in speech])
    assert_features_match(np.concatenate([sample["features.npy"] for sample in samples]), expected)
    with tarfile.open(out / "train-00002.tar") as shard:
        assert len(shard.getnames()) == 2 * 4


@pytest.mark.parametrize(
    ("format", "codec"), [("tfrecord", "wav"), ("tfrecord", "flac"), ("webdataset", "flac"), ("webdataset", "opus")]
)
def test_snippet(cli, speech, tmp_path, format, codec):
    source = write_manifest(tmp_path / "source", speech)
    options = ["--recipe", "coqui-stt", "--store", "both", "--audio", codec, "--shard-clips", 5]
    (report,) = cli("export", source, "--format", format, *options, "-o", tmp_path / 'a "folder" {1}')
    loaded = []
    exec(
        report["snippets"]["train"].replace("    ...", "    loaded.append((text, audio, features))"), {"loaded": loaded}
    )
    for (text, audio, features), (samples, expected_text) in zip(loaded, speech, strict=True):
        assert (text, len(audio)) == (expected_text, len(samples))
        assert tuple(features.shape) == ((len(samples) - 512) // 320 + 1, 26)
        if codec == "opus":
            assert np.corrcoef(audio, samples)[0, 1] > 0.9
        else:
            np.testing.assert_array_equal(audio, samples)


@pytest.mark.parametrize(("format", "variable"), [("tfrecord", "tokens"), ("npz", 'batch["labels"][0, :4]')])
def test_snippet_under_a_recipe_with_its_own_records(cli, speech, tmp_path, format, variable):
    source = write_manifest(tmp_path / "source", [(speech[0][0], "Hi a")] * 3)
    options = ["--recipe", "tensorflow-asr", "--set", "batching.batchSize=1"]
    (report,) = cli("export", source, "--format", format, *options, "-o", tmp_path / "out")
    loaded = []
    exec(report["snippets"]["train"].replace("    ...", f"    loaded.append(list({variable}))"), {"loaded": loaded})
    assert loaded == [[9, 10, 1, 2]] * 3


@pytest.mark.parametrize("splits", [{}, {"split": ["train"] * 8 + ["test"] * 4}])
def test_hugging_face_takes_only_the_shards_for_data(cli, speech, tmp_path, splits):
    import datasets

    out = tmp_path / "out"
    cli("export", write_manifest(tmp_path / "source", speech, **splits), "--format", "webdataset", "-o", out)
    for arguments in ({"path": str(out)}, {"path": "webdataset", "data_dir": str(out)}):
        loaded = datasets.load_dataset(**arguments, cache_dir=tmp_path / "cache")
        assert [text for split in loaded.values() for text in split["txt"]] == [text for _, text in speech]


def test_kaldi_shape_files_have_its_keys(cli, speech, tmp_path):
    out = tmp_path / "out"
    cli("export", write_manifest(tmp_path / "source", speech, speaker=list("abc") * 4), "--format", "kaldi", "-o", out)
    scp, shapes = (
        dict(map(str.split, path.read_text().splitlines()))
        for path in (out / "data/train/wav.scp", out / "speech_shape")
    )
    assert {key: str(soundfile.info(path).frames) for key, path in scp.items()} == shapes


def test_every_clip_of_the_demo_comes_back_at_the_recipes_rate(cli, tmp_path):
    (report,) = cli("export", DEMO, "--format", "webdataset", "-o", tmp_path, status=1)
    durations = {clip["id"]: clip["duration"] for clip in cli("ls", DEMO, status=1)}
    shards = [str(tmp_path / shard["file"]) for shard in report["shards"]]
    seen = set()
    for sample in webdataset.WebDataset(shards, shardshuffle=False).decode():
        info = soundfile.info(io.BytesIO(sample["flac"]))
        assert (info.samplerate, info.channels) == (16000, 1)
        assert info.duration == pytest.approx(durations[sample["json"]["id"]], abs=1 / 16000)
        assert sample["__url__"].endswith(f"/{sample['json']['split']}-00000.tar")
        seen.add(sample["json"]["id"])
    assert seen | {clip["id"] for clip in report["leftOut"] if clip["id"]} == set(durations)
    assert len(seen) == report["clips"]["written"]


def test_tensorflow_asr_records(cli, speech, tmp_path):
    clips = [(samples, "Hi a") for samples, _ in speech] * 2
    source, out = write_manifest(tmp_path / "source", clips), tmp_path / "out"
    (report,) = cli("export", source, "--format", "tfrecord", "--recipe", "tensorflow-asr", "-o", out)
    assert [shard["clips"] for shard in report["shards"]] == [2] * 8 + [1] * 8
    files = [out / f"train_{number}.tfrecord" for number in range(1, 17)]
    records = read_records(files, {"path": STRING, "audio": STRING, "indices": STRING}, "ZLIB")
    for index, (record, (samples, _)) in enumerate(zip(records, clips, strict=True)):
        assert (record["path"].decode(), record["indices"]) == (str(source / f"{index}.wav"), b"9 10 1 2")
        np.testing.assert_array_equal(tf.audio.decode_wav(record["audio"]).audio[:, 0], samples)
    frames = [1 + len(samples) // 160 for samples, _ in clips]
    metadata = {"train": {"max_input_length": max(frames), "max_label_length": 4, "num_entries": 24}}
    assert json.loads((out / "metadata.json").read_text()) == metadata

    limit = sorted(frames)[11]
    options = ["--store", "features", "--shard-clips", 100, "--set", f"limits.maxFrames={limit}"]
    (report,) = cli(
        "export", source, "--format", "tfrecord", "--recipe", "tensorflow-asr", *options, "-o", out, status=1
    )
    records = read_records(out.glob("*.tfrecord"), {"indices": STRING, "features_shape": sequence(tf.int64)}, "ZLIB")
    assert [list(record["features_shape"]) for record in records] == [[n, 80] for n in frames if n <= limit]
    assert [clip["code"] for clip in report["leftOut"]] == ["too-long"] * 12


def write_esc50(folder, speech):
    (folder / "audio").mkdir(parents=True)
    (folder / "meta").mkdir()
    rows = ["filename,fold,target,category,esc10,src_file,take"]
    sounds = {}
    for index in range(10):
        fold, target = index % 5 + 1, [0, 41][index // 5]
        sound = np.concatenate([speech[index][0], speech[index + 1][0], speech[index + 2][0]])[: 60000 - index * 3000]
        sound = np.trim_zeros(sound)
        name = f"{fold}-{100 + index}-A-{target}.wav"
        soundfile.write(folder / "audio" / name, (np.pad(sound, 1000) * 32768).astype("i2"), 16000)
        rows.append(f"{name},{fold},{target},{'dog' if target == 0 else 'chainsaw'},True,{100 + index},A")
        sounds[100 + index] = sound
    (folder / "meta" / "esc50.csv").write_text("\n".join(rows))
    return sounds


def test_esc_records_are_written_and_opened(cli, speech, tmp_path):
    sounds, out = write_esc50(tmp_path / "esc", speech), tmp_path / "out"
    cli("export", tmp_path / "esc", "--format", "tfrecord", "--recipe", "esc", "-o", out)
    assert json.loads((out / "classes.json").read_text()) == {"dog": 0, "chainsaw": 41}
    schema = {"signal_raw": STRING, "sr": INTEGER, "speaker": INTEGER, "label": INTEGER}
    off_centre = 0
    for fold in range(1, 6):
        records = read_records([out / f"fold{fold}-00000.tfrecord"], schema)
        assert [(record["sr"], record["label"]) for record in records] == [(16000, 0), (16000, 41)]
        for record in records:
            signal, sound = np.frombuffer(record["signal_raw"], "<f4"), sounds[record["speaker"]]
            assert len(signal) == 40000
            if len(sound) <= 40000:
                np.testing.assert_array_equal(np.trim_zeros(signal), sound)
                continue
            start = sound.tobytes().index(signal.tobytes()) // 4
            off_centre += start != (len(sound) - 40000) // 2
            assert fold < 5 or start == (len(sound) - 40000) // 2
    assert off_centre > 0
    clips = cli("ls", out)
    assert [(clip["duration"], clip["split"], clip["label"]) for clip in clips[:2]] == [
        (2.5, "fold1", "0"),
        (2.5, "fold1", "41"),
    ]


def test_esc_records_from_tensorflow_open(cli, speech, tmp_path):
    def record(signal):
        numbers = {"sr": 16000, "speaker": 3, "label": 3}
        features = {name: tf.train.Feature(int64_list={"value": [value]}) for name, value in numbers.items()}
        features["signal_raw"] = tf.train.Feature(bytes_list={"value": [signal.tobytes()]})
        return tf.train.Example(features={"feature": features}).SerializeToString()

    samples = speech[0][0][:40000]
    with tf.io.TFRecordWriter(str(tmp_path / "wav16_val.tfrecord")) as writer:
        for signal in [samples, (samples * 32768).astype("i2"), samples.astype("f8"), samples[::-1]]:
            writer.write(record(signal))

    (report,) = cli("export", tmp_path, "--format", "npz", "--recipe", "esc", "-o", tmp_path / "out", status=1)
    assert [(clip["code"], clip["line"]) for clip in report["leftOut"]] == [("bad-row", 2), ("bad-row", 3)]
    batch = np.load(tmp_path / "out" / "val-00000.npz")
    assert (batch["label"].tolist(), batch["sr"].tolist(), batch["label"].dtype) == ([3, 3], [16000] * 2, np.int32)
    np.testing.assert_array_equal(np.trim_zeros(batch["wav"][0]), np.trim_zeros(samples))
    np.testing.assert_array_equal(np.trim_zeros(batch["wav"][1]), np.trim_zeros(samples[::-1]))
