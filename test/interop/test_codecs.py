"""Earmark's FLAC, MP3 and Opus against libsndfile and FFmpeg, and its SDB files against a reader of the format."""

import io
import json
import struct

import numpy as np
import pytest
import soundfile
from conftest import index_of, write_manifest
from torchcodec.decoders import AudioDecoder


def snr_db(actual, expected):
    assert actual.shape == expected.shape
    return 10 * np.log10(np.sum(expected**2) / np.sum((actual - expected) ** 2))


def export_files(cli, source, folder, codec):
    """The exported audio files, in the order of the source."""
    cli("export", source, "--format", "nemo", "--audio", codec, "-o", folder)
    rows = [json.loads(line) for path in folder.glob("*.jsonl") for line in path.read_text().splitlines()]
    return [folder / row["audio_filepath"] for row in sorted(rows, key=lambda row: index_of(row["clip_id"]))]


def test_flac_is_lossless_and_as_small_as_libflacs(cli, speech, tmp_path):
    paths = export_files(cli, write_manifest(tmp_path / "in", speech), tmp_path / "out", "flac")
    reference_bytes = 0
    for path, (samples, _) in zip(paths, speech, strict=True):
        assert soundfile.info(path).frames == len(samples)
        np.testing.assert_array_equal(soundfile.read(path, dtype="float32")[0], samples)
        np.testing.assert_array_equal(AudioDecoder(path).get_all_samples().data[0], samples)
        reference = io.BytesIO()
        soundfile.write(reference, samples, 16000, format="FLAC")
        reference_bytes += len(reference.getvalue())
    assert sum(path.stat().st_size for path in paths) < 1.02 * reference_bytes


@pytest.mark.parametrize("rate", [16000, 22050, 24000, 32000, 44100, 48000])
def test_mp3_decodes_as_libsndfiles_does(cli, speech, tmp_path, rate):
    samples = np.concatenate([samples for samples, _ in speech[:3]])
    # Clicks bring out short blocks, and noise fills the highest bands.
    noise = np.random.default_rng(0).normal(0, 0.02, len(samples)) * np.where(np.arange(len(samples)) % 9000 < 99, 9, 1)
    soundfile.write(tmp_path / "a.mp3", np.stack([samples / 2 + noise, samples / 3], axis=1), rate)
    recipe = ["--recipe", "audio-only", "--set", f"audio.sampleRateHz={rate}"]
    cli("features", tmp_path / "a.mp3", *recipe, "-o", tmp_path / "a.npy")
    expected = soundfile.read(tmp_path / "a.mp3", dtype="float32")[0].mean(axis=1)
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), expected, atol=2e-5)


def test_opus_comes_back_at_its_rate_and_length(cli, speech, tmp_path):
    paths = export_files(cli, write_manifest(tmp_path / "in", speech), tmp_path / "out", "opus")
    for path, (samples, _) in zip(paths, speech, strict=True):
        decoded, rate = soundfile.read(path, dtype="float32")
        assert rate == 16000
        assert snr_db(decoded, samples) > 15


def read_sdb(path):
    """Rows by column name. Like Coqui, it finds them through the index."""
    data = path.read_bytes()
    magic, schema_bytes = struct.unpack_from(">8sQ", data)
    assert magic == b"SAMPLEDB"
    schema = json.loads(data[16 : 16 + schema_bytes])["schema"]
    section_bytes, count = struct.unpack_from(">QQ", data, 16 + schema_bytes)
    index = data[24 + schema_bytes + section_bytes :]
    index_bytes, index_count, *offsets = struct.unpack(f">{count + 2}Q", index)
    assert (index_bytes, index_count) == (len(index) - 8, count)
    for offset in offsets:
        row, at = {}, offset + 4
        for column in schema:
            (size,) = struct.unpack_from(">I", data, at)
            at += 4 + size
            row[column["content"]] = data[at - size : at]
        assert struct.unpack_from(">I", data, offset) == (at - offset - 4,)
        yield row


@pytest.mark.parametrize("codec", ["wav", "opus"])
def test_sdb_is_read_by_its_snippet_and_by_earmark(cli, speech, tmp_path, codec):
    source, folder = write_manifest(tmp_path / "in", speech), tmp_path / "out"
    result = cli("export", source, "--format", "sdb", "--audio", codec, "--shard-clips", 5, "-o", folder)[-1]
    shards = sorted(folder.glob("*.sdb"))
    assert len(shards) == 3
    rows = [row for path in shards for row in read_sdb(path)]
    order = [index_of(row["id"].decode()) for row in rows]
    assert sorted(order) == list(range(len(speech)))

    (snippet,) = result["snippets"].values()
    loaded = []
    exec(snippet.removesuffix("...") + "loaded.append((audio, text))", {"loaded": loaded})
    reopened = export_files(cli, folder, tmp_path / "again", "wav")
    for index, row, (audio, text) in zip(order, rows, loaded, strict=True):
        samples = speech[index][0]
        again = soundfile.read(reopened[index], dtype="float32")[0]
        assert text == row["transcript"].decode() == speech[index][1]
        if codec == "wav":
            np.testing.assert_array_equal(audio, samples)
            np.testing.assert_array_equal(again, samples)
        else:
            # The encoder's delay of 6.5 ms stays in, as it does for Coqui.
            assert snr_db(audio[104:], samples[:-104]) > 15
            assert snr_db(again, audio) > 20
