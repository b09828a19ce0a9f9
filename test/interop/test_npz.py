"""Collated batches of each recipe, against the same batch built with the pipeline's own libraries."""

import numpy as np
import pytest
import soundfile
import soxr
import tensorflow as tf
from conftest import assert_features_match, index_of, write_manifest
from references import reference_features, reference_trim


@pytest.fixture
def export(cli, tmp_path):
    """Exports batches of five, checks that `batches` foretold them, and yields each with its clips' indices."""

    def run(source, recipe, *settings):
        options = ["--recipe", recipe, *(f"--set={each}" for each in ("batching.batchSize=5", *settings))]
        (report,) = cli("export", source, "--format", "npz", *options, "-o", tmp_path / "out")
        (plan,) = cli("batches", source, *options)
        batches = [dict(np.load(tmp_path / "out" / shard["file"])) for shard in report["shards"]]
        assert [batch["ids"].tolist() for batch in batches] == [batch["ids"] for batch in plan["batches"]]
        assert len(batches) > 1
        return [(batch, [index_of(each) for each in batch.pop("ids")], batch.pop("texts")) for batch in batches]

    return run


def padded(arrays, value=0, length=None):
    length = length or max(map(len, arrays))
    widths = [[(0, length - len(array))] + [(0, 0)] * (np.ndim(array) - 1) for array in arrays]
    return np.stack([np.pad(array, width, constant_values=value) for array, width in zip(arrays, widths, strict=True)])


def test_coqui_stt(export, speech, tmp_path):
    batches = export(write_manifest(tmp_path / "source", speech), "coqui-stt")
    by_length = sorted(range(12), key=lambda index: len(speech[index][0]))
    assert [indices for _, indices, _ in batches] == [by_length[:5], by_length[5:10]]
    alphabet = sorted({character for _, text in speech for character in text})
    for batch, indices, texts in batches:
        features = [reference_features("coqui-stt", speech[index][0]) for index in indices]
        assert_features_match(batch["features"], padded(features))
        assert batch["features_len"].tolist() == [len(each) for each in features]
        labels = tf.SparseTensor(*(batch[f"transcripts_{part}"] for part in ("indices", "values", "shape")))
        expected = padded([[alphabet.index(character) for character in text] for text in texts], -1)
        np.testing.assert_array_equal(tf.sparse.to_dense(labels, -1), expected)


def test_tensorflow_asr(export, speech, tmp_path):
    clips = [(samples, "Hi a") for samples, _ in speech]
    for batch, indices, _ in export(write_manifest(tmp_path / "source", clips), "tensorflow-asr"):
        features = [reference_features("tensorflow-asr", speech[index][0]) for index in indices]
        assert batch["inputs"].shape == (5, 3300, 80, 1)
        longest = max(map(len, features))
        assert_features_match(batch["inputs"][:, :longest, :, 0], padded(features))
        assert not batch["inputs"][:, longest:].any()
        np.testing.assert_array_equal(batch["labels"], padded([[9, 10, 1, 2]] * 5, length=530))
        np.testing.assert_array_equal(batch["predictions"], padded([[0, 9, 10, 1, 2]] * 5, length=530))
        lengths = [batch[f"{name}_length"] for name in ("inputs", "labels", "predictions")]
        assert [each.tolist() for each in lengths] == [[len(each) for each in features], [4] * 5, [5] * 5]
        assert {each.dtype for each in lengths} == {np.dtype("int32")}


def test_espnet_with_arrays_from_the_manifest(export, speech, tmp_path):
    from batching_references import CommonCollateFn

    embeddings = [[index, 0.5 * index, 2] for index in range(12)]
    durations = [list(range(index + 1)) for index in range(12)]
    source = write_manifest(tmp_path / "source", speech, xvector=embeddings, steps=durations)
    arrays = '{"speech": "samples", "text": "tokens", "spembs": "field:xvector", "durations": "field:steps"}'
    alphabet = ["<blank>", *sorted({character for _, text in speech for character in text})]
    shapes = {}
    for batch, indices, texts in export(source, "espnet", f"collate.arrays={arrays}", 'collate.notSequence=["spembs"]'):
        items = [
            {
                "speech": speech[index][0],
                "text": np.array([alphabet.index(character) for character in text]),
                "spembs": np.array(embeddings[index], "f4"),
                "durations": np.array(durations[index]),
            }
            for index, text in zip(indices, texts, strict=True)
        ]
        _, expected = CommonCollateFn(int_pad_value=-1, not_sequence=["spembs"])([("id", item) for item in items])
        assert batch.keys() == expected.keys()
        for name, tensor in expected.items():
            np.testing.assert_array_equal(batch[name], tensor.numpy(), strict=True)
        shapes |= {f"{index}.wav": f"{len(text)},{len(alphabet)}" for index, text in zip(indices, texts, strict=True)}
    assert dict(line.split() for line in (tmp_path / "out" / "text_shape").read_text().splitlines()) == shapes


def test_hubert_labels_stay_aligned_with_their_crop(export, speech, tmp_path):
    source = write_manifest(tmp_path / "source", speech)
    # Labels are 10 ms apart, and each is its own position, so a label tells where in the clip it came from.
    lines = [
        f"{n} " + " ".join(map(str, range((len(samples) - 400) // 160 + 1))) for n, (samples, _) in enumerate(speech)
    ]
    (source / "text.km").write_text("\n".join(lines))
    batches = export(source, "hubert", "frameLabels.downsampling=2")
    tokens = (tmp_path / "out" / "tokens.txt").read_text().split()
    starts = []
    for batch, indices, _ in batches:
        shortest = min(len(speech[index][0]) for index in indices)
        assert batch["speech_lengths"].tolist() == [shortest] * len(indices)
        assert batch["text_lengths"].tolist() == [(shortest - 400) // 320 + 1] * len(indices)
        for audio, labels, index in zip(batch["speech"], batch["text"], indices, strict=True):
            positions = np.array([int(tokens[label]) for label in labels])
            assert set(np.diff(positions)) == {2}
            starts.append(positions[0] * 160)
            np.testing.assert_array_equal(audio, speech[index][0][starts[-1] : starts[-1] + shortest])
    assert len(set(starts)) > 3


@pytest.mark.parametrize(
    ("recipe", "text", "ids"),
    [
        ("tacotron", "Café, No. 5!", [5, 3, 8, 7, 2, 16, 17, 30, 2, 1]),
        ("tacotron-ko", "안녕?", [13, 21, 45, 4, 27, 62, 78, 1]),
    ],
)
def test_tacotron(export, speech, tmp_path, recipe, text, ids):
    clips = [(np.pad(soxr.resample(samples, 16000, 22050), 9000), text) for samples, _ in speech]
    source = write_manifest(tmp_path / "source", clips, rate=22050)
    for batch, indices, _ in export(source, recipe):
        assert batch.keys() == {"text", "mel", "mag"}
        np.testing.assert_array_equal(batch["text"], np.array([ids] * len(indices), "i4"), strict=True)
        whole = [soundfile.read(source / f"{index}.wav", dtype="float32")[0] for index in indices]
        trimmed = [samples[slice(*reference_trim(samples))] for samples in whole]
        frames = -(-max(1 + len(samples) // 275 for samples in trimmed) // 5) * 5
        mel = padded([reference_features("tacotron", samples) for samples in trimmed], length=frames)
        assert_features_match(batch["mel"], mel.reshape(len(indices), -1, 400))
        linear = padded([reference_features("tacotron-linear", samples) for samples in trimmed], length=frames)
        assert_features_match(batch["mag"], linear)


def test_whisper(export, speech, tmp_path):
    from transformers import WhisperFeatureExtractor

    for batch, indices, texts in export(write_manifest(tmp_path / "source", speech), "whisper"):
        audio = [speech[index][0] for index in indices]
        expected = WhisperFeatureExtractor()(audio, sampling_rate=16000, return_tensors="np").input_features
        assert_features_match(batch["input_features"], expected)
        assert texts.tolist() == [speech[index][1] for index in indices]
