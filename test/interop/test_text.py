"""Earmark's normalisers and tokenizers against the real libraries, on models trained afresh."""

import json
import subprocess
import sys
import unicodedata

import pytest
import text_references as references
from conftest import bundle_driver


@pytest.fixture(scope="module")
def earmark():
    bundle = bundle_driver("text")

    def run(**request):
        reply = subprocess.run(["node", bundle], input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=True)
        return json.loads(reply.stdout)

    return run


@pytest.fixture(scope="module")
def texts():
    assigned = [
        chr(code) for code in range(sys.maxunicode + 1) if unicodedata.category(chr(code)) not in ("Cn", "Co", "Cs")
    ]
    every_character = [" ".join(assigned[start : start + 40]) for start in range(0, len(assigned), 40)]
    prose = references.prose()
    return prose + references.SENTENCES + references.AWKWARD + references.scrambled(5000, seed=1) + every_character


def assert_same(texts, actual, expected):
    differences = [row for row in zip(texts, actual, expected, strict=True) if row[1] != row[2]]
    assert not differences, f"{len(differences)} of {len(texts)} differ, first: {str(differences[0])[:2000]}"


def assert_same_ids(earmark, folder, texts, reference):
    tokenizer = {"type": reference["type"], "file": str(folder / reference["file"])}
    result = earmark(settings={"normalise": [], "tokenizer": tokenizer}, texts=texts)
    assert result["size"] == reference["size"]
    assert_same(texts, result["ids"], reference["ids"])


@pytest.mark.parametrize("name", references.SENTENCEPIECE_MODELS)
def test_sentencepiece_ids(earmark, texts, tmp_path, name):
    assert_same_ids(earmark, tmp_path, texts, references.sentencepiece_reference(name, tmp_path, texts, 1500))


def test_sentencepiece_ids_of_a_whole_book(earmark, tmp_path):
    """Its score is so low that float32 rounding decides between segmentations."""
    book = [" ".join(references.prose())]
    assert_same_ids(earmark, tmp_path, book, references.sentencepiece_reference("unigram", tmp_path, book, 1500))


def test_subword_ids(earmark, texts, tmp_path):
    assert_same_ids(earmark, tmp_path, texts, references.subword_reference(tmp_path, texts, 1500))


@pytest.mark.parametrize("preset", ["tacotron", "tensorflow-asr"])
def test_normalising(earmark, texts, preset):
    expected = references.normalised_references(texts)[preset]
    assert_same(texts, earmark(preset=preset, texts=texts)["normalised"], expected)


def test_espnet_gives_the_same_ids_from_the_saved_token_list(earmark, tmp_path):
    from espnet2.text.char_tokenizer import CharTokenizer
    from espnet2.text.token_id_converter import TokenIDConverter

    texts = references.SENTENCES + ["# and \\ and  two spaces"]
    result = earmark(preset="espnet", texts=texts)
    (tmp_path / "tokens.txt").write_text(result["tokenList"] + "<unk>\n", encoding="utf-8")
    converter = TokenIDConverter(tmp_path / "tokens.txt")
    assert_same(texts, result["ids"], [converter.tokens2ids(CharTokenizer().text2tokens(text)) for text in texts])
