"""Every kind of fault that the audit promises to find, at strengths from mild to gross.

A fault changes a `Clip` in place, and may add `others` to it. It raises `Unsuited` before changing anything if the clip
cannot carry it. Faults are made with NumPy, SciPy, soxr and libsndfile, and share no code with Earmark.
"""

import io
import unicodedata
from dataclasses import dataclass, field, replace

import numpy as np
import soundfile
import soxr
from scipy import signal


class Unsuited(Exception):
    pass


@dataclass
class Clip:
    """`samples` are [time] or [time, channel]. `spoil` turns the file's bytes into others, or into None for no file."""

    name: str
    samples: np.ndarray
    rate: int
    row: dict
    encoding: tuple = ("WAV", "PCM_16")
    spoil: object = None
    frame_labels: float = 1
    extension: str = "wav"
    is_written: bool = True
    others: list = field(default_factory=list)


@dataclass
class Kind:
    family: str
    name: str
    codes: tuple
    plant: object
    setting: str


KINDS = []


def kind(family, name, *codes, setting="default"):
    """A fault is found when its clip, or one that it adds, gets one of `codes`. `setting` names the recipe it needs."""
    return lambda plant: KINDS.append(Kind(family, name, codes, plant, setting)) or plant


def require(condition):
    if not condition:
        raise Unsuited


def encoded(samples, rate, encoding):
    file = io.BytesIO()
    if encoding[1] == "PCM_16":
        samples = (samples * 32768).round().clip(-32768, 32767).astype("i2")
    soundfile.write(file, samples, rate, format=encoding[0], subtype=encoding[1])
    return file.getvalue()


def through_codec(samples, rate, random):
    encoding = [("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS")][random.integers(2)]
    return soundfile.read(io.BytesIO(encoded(samples, rate, encoding)))[0]


def gain(db):
    return 10 ** (db / 20)


def frame_powers(clip, seconds=0.01):
    size = round(clip.rate * seconds)
    return clip.samples[: len(clip.samples) // size * size].reshape(-1, size).var(axis=1), size


def speech_frames(clip, within_db):
    powers, size = frame_powers(clip)
    return np.flatnonzero(powers > np.quantile(powers, 0.95) * gain(-2 * within_db)), powers, size


def coloured(count, slope, random):
    """Noise of unit power that falls by 3 dB an octave for each unit of `slope`, above a hundredth of the band."""
    spectrum = np.fft.rfft(random.standard_normal(count))
    noise = np.fft.irfft(spectrum / np.maximum(np.linspace(0, 1, len(spectrum)), 0.01) ** (slope / 2), count)
    return noise / noise.std()


def log_uniform(random, low, high):
    return np.exp(random.uniform(np.log(low), np.log(high)))


def insert(clip, random, addition, between_words=False):
    text = clip.row["text"]
    places = [
        at for at in range(1, len(text)) if (text[at] == " " if between_words else text[at - 1 : at + 1].isalpha())
    ]
    require(places)
    at = random.choice(places)
    clip.row["text"] = text[:at] + addition + text[at:]


def spoiler(name, code, spoil):
    @kind("Files", name, code)
    def _(clip, random, _):
        share = random.uniform(0.2, 0.95)
        clip.spoil = lambda data: spoil(data, share, random)


spoiler("missing", "missing", lambda *_: None)
spoiler("empty", "empty-file", lambda *_: b"")
spoiler("truncated", "truncated", lambda data, share, _: data[: int(len(data) * share)])
spoiler("undecodable", "undecodable", lambda data, _, random: b"<html>404" + random.bytes(len(data) // 8))


@kind("Files", "header only", "no-samples", "truncated")
def _(clip, random, _):
    if random.integers(2):
        clip.spoil = lambda data: data[:44]
    else:
        clip.samples = clip.samples[:0]


@kind("Files", "FLAC damaged inside", "undecodable", "truncated")
def _(clip, random, _):
    share = random.uniform(0.2, 0.8)
    clip.encoding, clip.extension = ("FLAC", "PCM_16"), "flac"
    clip.spoil = lambda data: data[: int(len(data) * share)] + random.bytes(64) + data[int(len(data) * share) + 64 :]


@kind("Files", "content unlike its extension", "wrong-extension")
def _(clip, random, _):
    clip.encoding = [("FLAC", "PCM_16"), ("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS")][random.integers(3)]


@kind("Files", "duration off by 0.3 to 2 s", "duration-mismatch", "duration-understated")
def _(clip, random, _):
    error = random.uniform(0.3, 2)
    clip.row["duration"] += -error if error < clip.row["duration"] - 0.1 and random.integers(2) else error


@kind("Files", "segment past the end", "segment-out-of-range")
def _(clip, random, _):
    clip.row["offset"] = random.uniform(0.2, 2)


@kind("Files", "audio with no text", "no-text")
def _(clip, *_):
    del clip.row["text"]


@kind("Files", "text with no audio", "bad-row")
def _(clip, *_):
    del clip.row["audio_filepath"]


@kind("Files", "another sample rate", "odd-sample-rate")
def _(clip, random, _):
    rate = int(random.choice([rate for rate in (8000, 16000, 22050, 44100, 48000) if rate != clip.rate]))
    clip.samples, clip.rate = soxr.resample(clip.samples, clip.rate, rate), rate


@kind("Files", "another channel count", "odd-channels")
def _(clip, random, _):
    clip.samples = np.stack([clip.samples, 0.7 * np.roll(clip.samples, random.integers(1, 8))], axis=1)


@kind("Files", "another encoding", "odd-encoding")
def _(clip, random, _):
    clip.encoding = ("WAV", random.choice(["PCM_U8", "PCM_24", "FLOAT", "ULAW"]))


@kind("Signal", "silent: zeros, a constant or dither", "silent")
def _(clip, random, _):
    count = len(clip.samples)
    clip.samples = [np.zeros(count), np.full(count, 0.01), random.integers(-1, 2, count) / 32768][random.integers(3)]


@kind("Signal", "nearly silent: peak at -80 to -45 dBFS", "nearly-silent", "silent")
def _(clip, random, _):
    clip.samples = clip.samples * gain(random.uniform(-80, -45)) / np.abs(clip.samples).max()


def overdriven(clip, random, least, most):
    return (clip.samples / np.quantile(np.abs(clip.samples), 1 - log_uniform(random, least, most))).clip(-1, 1)


@kind("Signal", "clipped: 0.2 to 5% of samples", "clipped")
def _(clip, random, _):
    clip.samples = overdriven(clip, random, 0.002, 0.05)


@kind("Signal", "clipped, then turned down", "clipped")
def _(clip, random, _):
    clip.samples = overdriven(clip, random, 0.002, 0.05) * gain(random.uniform(-15, -2))


@kind("Signal", "clipped 1 to 10%, then MP3 or Vorbis", "clipped")
def _(clip, random, _):
    clip.samples = through_codec(overdriven(clip, random, 0.01, 0.1) * gain(random.uniform(-9, -3)), clip.rate, random)


@kind("Signal", "DC offset: 1 to 10%", "dc-offset")
def _(clip, random, _):
    clip.samples = 0.9 * clip.samples + random.choice([-1, 1]) * log_uniform(random, 0.01, 0.1)


def add_noise(clip, noise, snr_db):
    frames, powers, _ = speech_frames(clip, 25)
    clip.samples = clip.samples + noise * np.sqrt(powers[frames].mean()) * gain(-snr_db)
    clip.samples /= max(1, np.abs(clip.samples).max())


@kind("Signal", "white to brown noise at 0 to 15 dB", "noisy")
def _(clip, random, _):
    add_noise(clip, coloured(len(clip.samples), random.uniform(0, 2), random), random.uniform(0, 15))


@kind("Signal", "babble of 8 at 0 to 10 dB", "noisy")
def _(clip, random, corpus):
    talkers = [corpus[index].samples for index in random.choice(len(corpus), 8)]
    babble = sum(
        np.resize(np.roll(each, random.integers(len(each))), len(clip.samples)) / each.std() for each in talkers
    )
    add_noise(clip, babble / babble.std(), random.uniform(0, 10))


@kind("Signal", "12 to 24 dB louder or quieter", "loudness-outlier", "nearly-silent")
def _(clip, random, _):
    louder = gain(random.uniform(12, 24))
    clip.samples = clip.samples * (louder if np.abs(clip.samples).max() * louder < 1 else 1 / louder)


@kind("Signal", "1.5 to 5 s of room tone or zeros at an end", "long-silence")
def _(clip, random, _):
    """The room tone is the clip's own quietest 50 ms, with random phases, and at least 40 dB under its speech."""
    powers, size = frame_powers(clip, 0.05)
    quietest = clip.samples[powers.argmin() * size :][:size]
    count = int(random.uniform(1.5, 5) * clip.rate)
    tone = signal.fftconvolve(random.standard_normal(count), (quietest - quietest.mean()) * np.hanning(size), "same")
    level = np.sqrt(min(powers.min(), powers.max() * gain(-80))) * (random.random() < 0.75)
    tone = tone * level / max(tone.std(), 1e-12) + clip.samples.mean()
    clip.samples = np.concatenate([tone, clip.samples][:: random.choice([-1, 1])])


@kind("Signal", "cut inside a sound", "speech-cut")
def _(clip, random, _):
    """Anywhere in the first or last third of the speech that is within 15 dB of its loud parts."""
    frames, _, size = speech_frames(clip, 15)
    inside = frames[np.isin(frames - 1, frames) & np.isin(frames + 1, frames)]
    require(len(inside) >= 15)
    at = random.integers(1, len(inside) // 3)
    clip.samples = clip.samples[inside[at] * size :] if random.integers(2) else clip.samples[: inside[-at] * size]


@kind("Signal", "upsampled from half the rate or 8 kHz", "narrow-band")
def _(clip, random, _):
    rate = int(random.choice([8000, clip.rate // 2]))
    if random.integers(2):
        clip.samples = soxr.resample(soxr.resample(clip.samples, clip.rate, rate), rate, clip.rate)
    else:
        clip.samples = signal.resample_poly(signal.resample_poly(clip.samples, rate, clip.rate), clip.rate, rate)


@kind("Signal", "telephone band", "narrow-band")
def _(clip, random, _):
    band = signal.ellip(6, 0.5, random.uniform(50, 70), [300, 3400], "bandpass", fs=clip.rate, output="sos")
    clip.samples = signal.sosfilt(band, clip.samples)


def second_channel(name, code, make):
    @kind("Signal", name, code)
    def _(clip, random, _):
        clip.samples = np.stack([clip.samples, make(clip.samples, random)][:: random.choice([-1, 1])], axis=1)


def hiss(samples, random):
    return random.standard_normal(len(samples)) * samples.std() * gain(random.uniform(-60, -40))


second_channel("channels cancel", "channels-cancel", lambda samples, _: -samples)
second_channel("channels partly cancel", "channels-opposed", lambda x, r: -r.uniform(0.4, 0.95) * x + hiss(x, r))
second_channel("channels repeat", "channels-repeat", lambda samples, _: samples)
second_channel("a dead channel", "channel-dead", lambda samples, random: hiss(samples, random) * random.integers(2))


@kind("Signal", "one NaN or infinity", "non-finite")
def _(clip, random, _):
    clip.samples, clip.encoding = clip.samples.copy(), ("WAV", "FLOAT")
    clip.samples[random.integers(len(clip.samples))] = random.choice([np.nan, np.inf, -np.inf])


@kind("Text", "empty", "no-text")
def _(clip, random, _):
    clip.row["text"] = random.choice(["", " ", "\u3000"])


@kind("Text", "outside the alphabet", "outside-alphabet", setting="ctc")
def _(clip, random, _):
    insert(clip, random, random.choice(list("ßøþ§")))


@kind("Text", "invisible character", "invisible-character")
def _(clip, random, _):
    insert(clip, random, random.choice(list("\u200b\u00ad\ufeff\u200e\u2060\u200d")))


LATIN, CYRILLIC = "aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ"
TWINS = dict(zip(LATIN + CYRILLIC, CYRILLIC + LATIN, strict=True))


@kind("Text", "look-alike from another script", "look-alike")
def _(clip, random, _):
    text = clip.row["text"]
    places = [at for at in range(1, len(text)) if text[at] in TWINS and text[at - 1].isalpha()]
    require(places)
    at = random.choice(places)
    clip.row["text"] = text[:at] + TWINS[text[at]] + text[at + 1 :]


@kind("Text", "decomposed accents", "mixed-unicode")
def _(clip, random, _):
    """A language with no accents has no usual form to differ from, so there the clip gets both forms."""
    if unicodedata.is_normalized("NFD", clip.row["text"]):
        insert(clip, random, " café re\u0301sume\u0301", between_words=True)
    else:
        clip.row["text"] = unicodedata.normalize("NFD", clip.row["text"])


@kind("Text", "digits", "digits")
def _(clip, random, _):
    insert(clip, random, f" {random.integers(2000)}", between_words=True)


@kind("Text", "markup", "markup")
def _(clip, random, _):
    insert(clip, random, " " + random.choice(["<unk>", "[noise]", "&amp;", "<br/>", "{laugh}"]), between_words=True)


@kind("Text", "transcript 2.5 to 4 times too long", "speaking-rate")
def _(clip, random, corpus):
    length = int(len(clip.row["text"]) * random.uniform(2.5, 4))
    require(len(clip.row["text"].split()) >= 3)
    others = " ".join(corpus[index].row["text"] for index in random.choice(len(corpus), 200))
    clip.row["text"] = clip.row["pred_text"] = f"{clip.row['text']} {others}"[:length].strip()


@kind("Text", "only 15 to 35% of the transcript", "speaking-rate")
def _(clip, random, _):
    text = clip.row["text"]
    require(len(text.split()) >= 5)
    clip.row["text"] = clip.row["pred_text"] = text[: round(len(text) * random.uniform(0.15, 0.35))].strip()


@kind("Text", "half to all words unlike pred_text", "prediction-differs")
def _(clip, random, corpus):
    words = clip.row["text"].split()
    require(len(words) >= 2)
    others = sorted({word for each in corpus for word in each.row["text"].split()} - set(words))
    for at in random.choice(len(words), int(np.ceil(len(words) * random.uniform(0.5, 1))), replace=False):
        words[at] = random.choice(others)
    clip.row["text"] = " ".join(words)


def text_of_length(clip, length):
    return ((clip.row["text"] + " ") * length)[: length - 1] + clip.row["text"][0]


def ctc_frames(clip, tempo=1):
    """Of the "ctc" setting: 25 ms windows every 10 ms, halved by the model."""
    return int((clip.row["duration"] * 100 - 1.5) / tempo / 2)


@kind("Recipe", "too few frames after subsampling", "too-few-frames", setting="ctc")
def _(clip, random, _):
    require(clip.row["duration"] < 8)
    clip.row["text"] = text_of_length(clip, ctc_frames(clip) + random.integers(3, 20))


@kind("Recipe", "too few frames for the repeats", "too-few-frames", setting="ctc")
def _(clip, *_):
    require(0.8 < clip.row["duration"] < 8)
    clip.row["text"] = next(filter(str.isalpha, clip.row["text"])) * int(ctc_frames(clip) * 0.6)


@kind("Recipe", "too few frames at the fastest tempo", "too-few-frames", setting="ctc")
def _(clip, *_):
    require(0.8 < clip.row["duration"] < 8 and clip.row["split"] == "train")
    clip.row["text"] = text_of_length(clip, ctc_frames(clip, 1.25) + 3)


@kind("Recipe", "over a fixed number of frames", "too-long", setting="ctc")
def _(clip, random, _):
    clip.samples = np.resize(clip.samples, int(random.uniform(33.1, 36) * clip.rate))


@kind("Recipe", "over a fixed number of tokens", "too-many-tokens", setting="ctc")
def _(clip, random, _):
    clip.samples = np.resize(clip.samples, 30 * clip.rate)
    clip.row["text"] = text_of_length(clip, random.integers(531, 600))


@kind("Recipe", "shorter than a window", "too-short", setting="ctc")
def _(clip, random, _):
    clip.samples = clip.samples[np.abs(clip.samples).argmax() :][: int(random.uniform(0.005, 0.02) * clip.rate)]


@kind("Recipe", "characters that normalising erases", "erased-characters", setting="erasing")
def _(clip, random, _):
    insert(clip, random, random.choice(["ß", "ø", "þ", " 42 "]))


@kind("Recipe", "frame labels that do not fit", "labels-do-not-fit", setting="frames")
def _(clip, random, _):
    clip.frame_labels = random.choice([0.5, 0.8, 1.2, 2])


@kind("Recipe", "a short clip that crops its batch", "crops-batch", setting="frames")
def _(clip, random, corpus):
    count = int(np.median([each.row["duration"] for each in corpus]) * random.uniform(0.08, 0.2) * clip.rate)
    clip.samples = clip.samples[max(0, np.abs(clip.samples).argmax() - count) :][:count]


def add_copy(clip, samples, **row):
    name = f"{clip.name}-copy"
    clip.others.append(replace(clip, name=name, samples=samples, row=clip.row | row, others=[]))
    clip.others[-1].row["audio_filepath"] = f"{name}.wav"


def copier(name, change):
    @kind("Across the set", name, "duplicate-audio")
    def _(clip, random, _):
        add_copy(clip, change(clip, random))


def trimmed(clip, random):
    lead, trail = (random.uniform(0.02, 0.15, 2) * len(clip.samples)).astype(int)
    return clip.samples[lead:-trail]


copier("exact copy", lambda clip, _: clip.samples)
copier("copy through MP3 or Vorbis", lambda clip, random: through_codec(clip.samples, clip.rate, random))
copier("copy with 2 to 15% off each end", trimmed)
copier("copy at -2 to -12 dB", lambda clip, random: clip.samples * gain(random.uniform(-12, -2)))


def held_out(clip):
    require(clip.row["split"] == "train")
    return {"split": "test", "speaker": clip.row["speaker"].removesuffix("train") + "test"}


@kind("Across the set", "audio in two splits", "audio-in-two-splits")
def _(clip, random, _):
    add_copy(clip, clip.samples * gain(random.uniform(-6, 0)), **held_out(clip))


@kind("Across the set", "speaker in two splits", "speaker-in-two-splits")
def _(clip, _, corpus):
    require(sum(each.row["speaker"] == clip.row["speaker"] for each in corpus) > 2)
    require(sum(each.row["text"].lower() == clip.row["text"].lower() for each in corpus) == 1)
    clip.row["split"] = held_out(clip)["split"]


@kind("Across the set", "sentence in two splits", "sentence-in-two-splits")
def _(clip, random, _):
    require(len(clip.row["text"].split()) >= 4)
    text = random.choice([clip.row["text"], clip.row["text"].rstrip(".") + "!", clip.row["text"].capitalize()])
    add_copy(clip, clip.samples[::-1], **held_out(clip), text=text)


@kind("Across the set", "recording in two splits", "recording-in-two-splits")
def _(clip, *_):
    seconds, reversed_text = clip.row["duration"], clip.row["text"][::-1]
    row = clip.row | held_out(clip) | {"offset": seconds, "text": reversed_text, "pred_text": reversed_text}
    clip.others.append(replace(clip, row=row, is_written=False, others=[]))
    clip.samples, clip.row["offset"] = np.concatenate([clip.samples, clip.samples[::-1]]), 0
