"""Plants the faults of faults.py in real speech, and scores what `earmark audit` finds.

    $EARMARK_PYTHON test/interop/planted.py DATASET... [--each N] [--seed N] [--misses]

prints the table for any dataset that Earmark opens. Each round copies it, spoils a fifth of the clips, and audits it.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import unicodedata
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from faults import KINDS, Clip, Unsuited, encoded

CLI = Path(__file__).parents[2] / "dist" / "cli.cjs"
PLANTED_SHARE = 0.2
MOST_CLIPS = 600
# Transcripts that truly have one of the faults are not untouched speech.
FAULTY_TEXT = re.compile(r"[\d\[\]<>{}()*#&]")


def earmark(home, *args):
    command = ["node", CLI, *map(str, args), "--json"]
    result = subprocess.run(
        command, env=os.environ | {"EARMARK_HOME": home}, capture_output=True, text=True, check=False
    )
    assert result.returncode in (0, 1), result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def load_corpus(path, leave_out=()):
    """Mono clips at the commonest rate, in splits that share no speaker's name and no sentence."""
    with tempfile.TemporaryDirectory() as home:
        rows = earmark(home, "ls", path)
    rows = [row for row in rows if row["duration"] and row["text"] and not FAULTY_TEXT.search(row["text"])]
    rows = [row for row in rows if Path(row["audio"]).stem not in leave_out and row["duration"] < 30][:MOST_CLIPS]
    [(rate, _)] = Counter(row["sampleRate"] for row in rows).most_common(1)
    corpus = []
    for index, row in enumerate(rows):
        start, count = (round(row[name] * row["sampleRate"]) for name in ("start", "duration"))
        samples = soundfile.read(row["audio"], count, start, always_2d=True)[0].mean(axis=1)
        samples = soxr.resample(samples, row["sampleRate"], rate) if row["sampleRate"] != rate else samples
        text = unicodedata.normalize("NFC", row["text"])
        split = "test" if zlib.crc32(re.sub(r"\W", "", text.lower()).encode()) % 5 == 0 else "train"
        name = f"{index}-{Path(row['audio']).stem}"
        speaker = f"{row['speaker'] or Path(row['audio']).parent.name}-{split}"
        fields = {"audio_filepath": f"{name}.wav", "duration": len(samples) / rate, "text": text}
        corpus.append(Clip(name, samples, rate, fields | {"speaker": speaker, "split": split}))
    return corpus


def recipe_for(setting, corpus):
    alphabet = "".join(sorted({character for clip in corpus for character in clip.row["text"]} | {" "}))
    tokenizer = {"type": "characters", "alphabet": alphabet}
    return {
        "default": {"extends": "espnet"},
        "ctc": {
            "extends": "kaldi-fbank",
            "text": {"tokenizer": tokenizer},
            "limits": {"ctc": True, "subsampling": 2, "maxFrames": 3300, "maxTokens": 530},
            "augment": ["tempo[factor=1~0.25]"],
        },
        "erasing": {"extends": "espnet", "text": {"normalise": ["unknown-to-space"], "tokenizer": tokenizer}},
        "frames": {"extends": "hubert"},
    }[setting]


def misheard(text, random):
    """A stand-in for a good recogniser: one word in twenty has a wrong letter."""
    return " ".join(word[:-1] + "s" if len(word) > 3 and random.random() < 0.05 else word for word in text.split())


def write_round(folder, clips, originals):
    """Returns each clip's lines in the manifest."""
    lines, labels, places = [], [], []
    for clip, original in zip(clips, originals, strict=True):
        places.append(range(len(lines) + 1, len(lines) + 2 + len(clip.others)))
        for each in [clip, *clip.others]:
            row, seconds = dict(each.row), len(each.samples) / each.rate
            if row["duration"] == original.row["duration"] and "offset" not in row:
                row["duration"] = round(seconds, 3)
            if "audio_filepath" in row:
                row["audio_filepath"] = str(Path(row["audio_filepath"]).with_suffix(f".{each.extension}"))
            data = encoded(each.samples, each.rate, each.encoding) if each.is_written else None
            if (data := each.spoil(data) if each.spoil else data) is not None:
                (folder / f"{each.name}.{each.extension}").write_bytes(data)
            lines.append(json.dumps(row))
            count = int(((np.ceil(seconds * 16000 - 1e-6) - 400) // 320 + 1) * each.frame_labels)
            labels.append(f"{each.name} {' '.join(str(at % 7) for at in range(count))}")
    (folder / "manifest.jsonl").write_text("\n".join(lines) + "\n")
    return places, "\n".join(labels) + "\n"


@dataclass
class Score:
    planted: Counter = field(default_factory=Counter)
    found: Counter = field(default_factory=Counter)
    untouched: int = 0
    alarmed: int = 0
    alarms: Counter = field(default_factory=Counter)
    mistakes: Counter = field(default_factory=Counter)

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        return self

    @property
    def recall(self):
        return self.found.total() / max(1, self.planted.total())

    @property
    def alarm_share(self):
        return self.alarmed / self.untouched

    def table(self):
        lines = ["| Family | Fault | Planted | Found |", "| --- | --- | ---: | ---: |"]
        lines += [f"| {key[0]} | {key[1]} | {count} | {self.found[key]} |" for key, count in self.in_order()]
        lines.append(f"\nFound {self.found.total()} of {self.planted.total()} ({self.recall:.1%}).")
        lines.append(f"Untouched clips with a warning or error: {self.alarmed} of {self.untouched}")
        lines[-1] += f" ({self.alarm_share:.2%}), {dict(self.alarms.most_common())}."
        return "\n".join(lines)

    def in_order(self):
        order = [(kind.family, kind.name) for kind in KINDS] + [IMBALANCE]
        return [(key, self.planted[key]) for key in order if key in self.planted]


def audit(folder, recipe):
    (folder / "recipe.json").write_text(json.dumps(recipe))
    arguments = [folder / "manifest.jsonl", "--recipe", folder / "recipe.json", "--workers", 1]
    # Copies are a note by design. Any other fault counts as found only with a warning or an error.
    findings = earmark(str(folder / "home"), "audit", *arguments)
    return [each for each in findings if each["severity"] != "info" or each["code"] == "channels-repeat"]


def run_round(corpus, setting, kinds, seed):
    random = np.random.default_rng(seed)
    clips = [
        replace(clip, row=clip.row | {"pred_text": misheard(clip.row["text"], random)}, others=[]) for clip in corpus
    ]
    planted = {}
    for kind in kinds:
        for index in (index for index in random.permutation(len(clips)) if index not in planted):
            try:
                kind.plant(clips[index], random, corpus)
            except Unsuited:
                continue
            planted[index] = kind
            break

    with tempfile.TemporaryDirectory() as name:
        places, labels = write_round(Path(name), clips, corpus)
        if setting == "frames":
            Path(name, "text.km").write_text(labels)
        by_line = defaultdict(list)
        for finding in audit(Path(name), recipe_for(setting, corpus)):
            by_line[finding["line"]].append(finding)

    score = Score()
    for index, lines in enumerate(places):
        findings = [finding for line in lines for finding in by_line[line]]
        codes = {finding["code"] for finding in findings}
        if kind := planted.get(index):
            score.planted[kind.family, kind.name] += 1
            score.found[kind.family, kind.name] += not codes.isdisjoint(kind.codes)
            if codes.isdisjoint(kind.codes):
                score.mistakes[
                    f"missed {kind.name} in {clips[index].name}: {clips[index].row.get('text')!r} {codes}"
                ] += 1
        else:
            score.untouched += 1
            score.alarmed += bool(codes)
            score.alarms.update(codes)
            score.mistakes.update(
                f"alarm {each['code']} in {clips[index].name}: {each['message']}" for each in findings
            )
    return score


IMBALANCE = ("Across the set", "a class 5 to 10 times rarer")


def run_imbalance(corpus, seed):
    """This fault is the whole dataset's, so it takes a round of its own."""
    rare = max(1, int(len(corpus) / (2 * np.random.default_rng(seed).uniform(5, 10) + 1)))
    labels = ["rare"] * rare + ["one", "other"] * len(corpus)
    rows = [{"audio_filepath": f"{clip.name}.wav", "duration": clip.row["duration"]} for clip in corpus]
    clips = [replace(clip, row=row | {"label": label}) for clip, row, label in zip(corpus, rows, labels, strict=False)]
    with tempfile.TemporaryDirectory() as name:
        write_round(Path(name), clips, corpus)
        codes = {finding["code"] for finding in audit(Path(name), {"extends": "esc"})}
    return Score(Counter({IMBALANCE: 1}), Counter({IMBALANCE: int("class-imbalance" in codes)}))


def evaluate(corpus, each, seed=0, only=""):
    """Plants every kind `each` times. With `each` at 0, the corpus is audited once as it is."""
    per_round = max(1, int(len(corpus) * PLANTED_SHARE))
    rounds = []
    for setting in dict.fromkeys(kind.setting for kind in KINDS):
        kinds = [kind for kind in KINDS if kind.setting == setting and only in kind.family + kind.name]
        count = -(-len(kinds) * each // per_round)
        # Dealing them out keeps any one fault rare within a round, as it is in a real dataset.
        dealt = [kind for kind in kinds for _ in range(each)]
        rounds += [(run_round, corpus, setting, dealt[start::count]) for start in range(count)]
    rounds += [(run_imbalance, corpus)] * (-(-each // 4) if only in "".join(IMBALANCE) else 0)
    rounds = rounds or [(run_round, corpus, "default", [])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        scores = [pool.submit(*job, [seed, index]) for index, job in enumerate(rounds)]
    total = Score()
    for score in scores:
        total.add(score.result())
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", nargs="+", help="each is audited by itself, and the scores are added up")
    parser.add_argument("--each", type=int, default=10, help="how often to plant each kind in each dataset")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="plant only the kinds whose family or name has this text")
    parser.add_argument("--misses", action="store_true", help="also list every miss and false alarm")
    options = parser.parse_args()
    overall = Score()
    for dataset in options.datasets:
        overall.add(evaluate(load_corpus(dataset), options.each, options.seed, options.only))
    if options.misses:
        print("\n".join(sorted(overall.mistakes)), end="\n\n")
    print(overall.table())
