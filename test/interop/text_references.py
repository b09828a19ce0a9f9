"""Token ids from the real libraries. Run as a script, it rewrites test/fixtures/text."""

import io
import json
import os
import random
import re
import unicodedata
from pathlib import Path
from pydoc_data.topics import topics

import sentencepiece
from tensorflow_datasets.core.deprecated.text import SubwordTextEncoder, Tokenizer

FIXTURES = Path(__file__).parents[1] / "fixtures" / "text"

SENTENCES = [
    "The ferry leaves at 6:45, doesn't it?",
    "Größere Häuser kosten mehr, sagte Jürgen.",
    "Où est passé l’œuf de Noël ?",
    "Вчера шёл дождь, а сегодня солнце.",
    "Ο ΔΡΟΜΟΣ είναι κλειστός.",
    "İstanbul'da ılık bir gün.",
    "今日は天気がいいですね。",
    "我们明天早上八点出发。",
    "오늘 사과 3개를 샀어요.",
    "आज मौसम बहुत अच्छा है।",
    "الطقس جميل اليوم",
    "Tiếng Việt có nhiều dấu.",
    "<noise> hello <EOS> 😀😀",
]

AWKWARD = [
    "",
    " ",
    "   ",
    "\t",
    "\u200b",
    "\x01",
    "  two  spaces   and more  ",
    "tab\tline\nreturn\r\nend",
    "snake_case _ __init__ trailing_ ",
    "\\&undsc a\\&undsc b",
    "▁marker ▁▁ at the end▁",
    "ﬁne ＦＵＬＬ ｶﾞｷﾞ ½ ² ㎏ Ⅻ ¨ ﷺ",
    unicodedata.normalize("NFD", "schön café 한국어"),
    "\ufeffmark\u00a0no-break\u3000wide\u2028next\x85\x1f",
    "a\x00b",
    "👩\u200d👩\u200d👧 🇰🇷 𝐀𠀀",
    "<unk> <s> </s> <pad> <0x41> <noise><noise>x<EOS>",
    "unseen ᚠᚢᚦ runes ᚠ ᚢ",
    "*" * 72,
    "-" * 31 + "aaaaaaaaaaaaaaaaaaaaa...... ======",
]

# TensorFlowASR's trainer settings, and the variations that each take another path through the encoder.
BLANK_FIRST = {"pad_id": 0, "unk_id": 1, "bos_id": 2, "eos_id": 3}
NO_RULES = {"normalization_rule_name": "identity"}
SYMBOLS = {"user_defined_symbols": ["<blk>", "<noise>", "ﬁ"]}
SENTENCEPIECE_MODELS = {
    "unigram": {"model_type": "unigram", **BLANK_FIRST},
    "unigram-bytes": {"model_type": "unigram", "byte_fallback": True, **NO_RULES, **SYMBOLS},
    "unigram-suffix": {"model_type": "unigram", "treat_whitespace_as_suffix": True},
    "unigram-folded": {"model_type": "unigram", "normalization_rule_name": "nmt_nfkc_cf", **SYMBOLS},
    "bpe": {"model_type": "bpe", **BLANK_FIRST},
    "bpe-symbols": {"model_type": "bpe", **NO_RULES, **SYMBOLS},
    "bpe-bytes": {"model_type": "bpe", "byte_fallback": True, "add_dummy_prefix": False},
    "bpe-phrases": {"model_type": "bpe", "split_by_whitespace": False, "remove_extra_whitespaces": False, **NO_RULES},
    "char": {"model_type": "char", **SYMBOLS},
}
# A model with normalising rules takes 240 kB, so only one such is committed.
COMMITTED_MODELS = ["unigram", "unigram-bytes", "bpe-symbols", "bpe-phrases"]


def prose():
    """Real English, with code and tables in it: Python's own help topics."""
    return [line for name in sorted(topics) for line in topics[name].splitlines() if line.strip()]


def scrambled(count, seed=0):
    """Fragments of every kind of text, joined at random."""
    rng = random.Random(seed)
    sources = [text for text in SENTENCES + AWKWARD if text]

    def fragment():
        text = rng.choice(sources)
        start = rng.randrange(len(text))
        return text[start : start + rng.randint(1, 12)]

    return ["".join(fragment() for _ in range(rng.randint(1, 6))) for _ in range(count)]


def sentencepiece_reference(name, folder, texts, size):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(prose() + SENTENCES * 20),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **SENTENCEPIECE_MODELS[name],
    )
    (folder / f"{name}.model").write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    ids = [processor.encode(text) for text in texts]
    return {"type": "sentencepiece", "file": f"{name}.model", "size": processor.vocab_size(), "ids": ids}


def subword_reference(folder, texts, size):
    prefix = os.fspath(folder / "prose")
    corpus = prose()[::4] + SENTENCES * 20
    SubwordTextEncoder.build_from_corpus(corpus, size, reserved_tokens=["<EOS>"]).save_to_file(prefix)
    encoder = SubwordTextEncoder.load_from_file(prefix)
    # The library tries overlapping mixed pieces in the order of a set, which changes from run to run. This pins one.
    longest_first = sorted(encoder._tokenizer.reserved_tokens, key=len, reverse=True)
    encoder._tokenizer = Tokenizer(alphanum_only=False, reserved_tokens=longest_first)
    ids = [encoder.encode(text) for text in texts]
    return {"type": "subword", "file": "prose.subwords", "size": encoder.vocab_size, "ids": ids}


def normalised_references(texts):
    """Two presets' normalising, by Python's own Unicode tables and string methods."""

    def tacotron(text):
        bare = "".join(char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char) != "Mn")
        return re.sub(" +", " ", re.sub("[^ a-z'.?]", " ", bare.lower()))

    return {
        "tacotron": [tacotron(text) for text in texts],
        "tensorflow-asr": [unicodedata.normalize("NFC", text.lower()).strip() for text in texts],
    }


def main():
    texts = SENTENCES + AWKWARD + scrambled(60)
    tokenizers = [sentencepiece_reference(name, FIXTURES, texts, 700) for name in COMMITTED_MODELS]
    tokenizers.append(subword_reference(FIXTURES, texts, 700))
    references = {"texts": texts, "tokenizers": tokenizers, "normalised": normalised_references(texts)}
    (FIXTURES / "references.json").write_text(json.dumps(references, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
