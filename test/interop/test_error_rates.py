"""Earmark's word and character error rates against jiwer's."""

import json
import random
import subprocess

import jiwer
import pytest
from conftest import bundle_driver

WORDS = {
    "English": ["The", "cat,", "sat.", "on", "a", "Mat!", "don't", "you?", "(see)", "café"],
    "Korean": ["오늘은", "날씨가", "정말,", "좋아서", "공원에", "갔습니다."],
    "Hindi": ["आज", "मौसम", "बहुत", "अच्छा", "है।", "कल", "काल"],
    "Arabic": ["ذهب", "الولد،", "إلى", "المدرسة", "في", "الصباح؟"],
}
CHARACTERS = {
    "Chinese": list("今天气很好我们去公园吧，。"),
    "Japanese": ["今", "日", "は", "が", "コー", "ヒ", "を", "、"],
    "Thai": ["วั", "น", "นี้", "อ", "า", "ก", "ดี", "ข้", "ข"],
}
BARE = [jiwer.ToLowerCase(), jiwer.RemovePunctuation()]
TO_WORDS = jiwer.Compose([*BARE, jiwer.RemoveMultipleSpaces(), jiwer.Strip(), jiwer.ReduceToListOfListOfWords()])
TO_CHARACTERS = jiwer.Compose([*BARE, jiwer.ReduceToListOfListOfChars()])


@pytest.fixture(scope="module")
def error_rates():
    bundle = bundle_driver("error-rate")
    return lambda pairs: json.loads(subprocess.check_output(["node", bundle], input=json.dumps(pairs).encode()))


def misheard(items, separator, draw):
    """A transcript, and a prediction with some of its items changed, dropped or followed by another."""
    said = [items[0], *draw.choices(items, k=draw.randrange(40))]
    share = draw.random()
    heard = [
        each
        for item in said
        for each in (draw.choices(items, k=draw.randrange(3)) if draw.random() < share else [item])
    ]
    return separator.join(said), separator.join(heard)


@pytest.mark.parametrize("language", WORDS | CHARACTERS)
def test_error_rates(error_rates, language):
    draw = random.Random(1)
    unit, separator, transform = ("word", " ", TO_WORDS) if language in WORDS else ("character", "", TO_CHARACTERS)
    pairs = [misheard((WORDS | CHARACTERS)[language], separator, draw) for _ in range(100)]
    measure = jiwer.wer if unit == "word" else jiwer.cer
    for pair, actual in zip(pairs, error_rates(pairs), strict=True):
        assert (actual["unit"], actual["rate"]) == (unit, pytest.approx(measure(*pair, transform, transform))), pair
