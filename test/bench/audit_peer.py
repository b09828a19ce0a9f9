"""The corpus for the audit benchmark, and a tuned NumPy script that computes the audit's measures.

The script has a process for each core, and its imports and start-up are left out of its time. It only measures: it does
not judge the results, check transcripts, look for duplicates among its fingerprints or keep a cache.
src/audit/signal/ explains each measure, and test/interop/test_signal.py checks that the two agree.
"""

import json
import multiprocessing
import os
import sys
import time
from functools import cache
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

import numpy as np  # noqa: E402
import soundfile  # noqa: E402
import soxr  # noqa: E402
from fingerprint_peer import fingerprint  # noqa: E402
from numpy.lib.stride_tricks import sliding_window_view  # noqa: E402
from scipy.fft import rfft  # noqa: E402
from scipy.signal import get_window, sosfilt  # noqa: E402

DEMO = Path(__file__).parents[2] / "assets" / "demo"
STEP = 1 / 32768
BINS = 256


def make_corpus(folder, hours):
    """A clip is 3 to 6 of the demo's prompts, at random speeds and with echoes of its own, so that none is a copy."""
    prompts = []
    for line in (DEMO / "manifest.jsonl").read_text().splitlines():
        try:
            row = json.loads(line)
            samples, rate = soundfile.read(DEMO / row["audio_filepath"], dtype="float32")
        except (ValueError, soundfile.LibsndfileError):
            continue
        if rate == 16000 and np.abs(samples).max() < 0.99 and 8 < len(row["text"]) * rate / len(samples) < 20:
            prompts.append((samples, row["text"].replace("\u200b", "")))
    random = np.random.default_rng(0)
    hiss = random.standard_normal(2**22, "f4") * 3e-4
    folder.mkdir(parents=True)
    with open(folder / "manifest.jsonl", "w") as manifest:
        index = seconds = 0
        while seconds < hours * 3600:
            chosen = [prompts[each] for each in random.choice(len(prompts), random.integers(3, 7), replace=False)]
            rates = random.integers(12_000, 21_000, len(chosen))
            parts = [soxr.resample(each[0], 16000, rate, "QQ") for each, rate in zip(chosen, rates, strict=True)]
            dry = np.concatenate([part * random.uniform(0.3, 0.5) for part in parts])
            samples = dry.copy()
            for delay in random.integers(30, 600, 6):
                samples[delay:] += dry[:-delay] * random.uniform(-0.6, 0.6)
            samples += hiss[random.integers(len(hiss) - len(samples)) :][: len(samples)]
            soundfile.write(folder / f"{index}.wav", samples, 16000)
            text = " ".join(text for _, text in chosen)
            row = {"audio_filepath": f"{index}.wav", "duration": len(samples) / 16000, "text": text}
            print(json.dumps(row | {"speaker": str(index % 100)}), file=manifest)
            index, seconds = index + 1, seconds + len(samples) / 16000
    print(seconds)


def decibels(power):
    return 10 * np.log10(max(1e-20, float(power)))


def row_powers(rows):
    return np.einsum("ij,ij->i", rows, rows) / rows.shape[1]


@cache
def k_weighting(rate):
    k, q, gain = np.tan(np.pi * 1681.9744509555319 / rate), 0.7071752369554193, 10 ** (3.99984385397 / 20)
    middle, a0 = gain**0.499666774155 * k / q, 1 + k / q + k * k
    shelf = [gain + middle + k * k, 2 * (k * k - gain), gain - middle + k * k, a0, 2 * (k * k - 1), 1 - k / q + k * k]
    k = np.tan(np.pi * 38.13547087613982 / rate)
    pole = (1 - k) / (1 + k)
    return np.array([np.divide(shelf, a0), [1, -2, 1, 1, -2 * pole, pole * pole]], "f4")


def loudness(frames, rate):
    powers = row_powers(sosfilt(k_weighting(rate), frames.ravel()).reshape(frames.shape))
    hop, sums = rate / (10 * frames.shape[1]), np.append(0, powers.cumsum(dtype="f8"))
    size = min(len(powers), 4 * hop)
    starts = np.arange(0, len(powers) + 1 - size, hop)
    blocks = np.diff(np.interp([starts, starts + size], np.arange(len(sums)), sums), axis=0)[0] / size
    gated = blocks[blocks > 10**-6.9309]
    blocks = gated if len(gated) else blocks
    return decibels(blocks[blocks > blocks.mean() / 10].mean()) - 0.691


def pile(frames, extremes, centre, reach, peak):
    """How many samples of one side are flattened."""
    if abs(reach) < 128 * STEP:
        return 0
    offset, scale = np.float32(-centre - reach / 2), np.float32(2 * BINS / reach)
    places = (frames[(extremes + offset) * scale >= 0].ravel() + offset) * scale
    counts = np.bincount(np.minimum(places[places >= 0].astype(int), BINS - 1), minlength=BINS)
    tails = np.append(counts[::-1].cumsum()[::-1], np.zeros(33, int))
    used = np.append(counts[counts > 0][::-1], [0, 0])
    if len(used) - 3 < 0.3 * min(BINS, tails[0] - used[0]):
        return used[0] * (used[0] >= max(12, 3 * used[1]))
    top = BINS - int(np.ceil(5 * STEP * BINS / abs(reach)))
    if tails[top] >= max(6, 0.3 * (tails[top - 50] - tails[top])):
        return tails[top]
    bins = np.arange(32, BINS - 39, 4)
    within, trough = tails[bins] - tails[bins + 32], np.minimum.accumulate(tails[bins - 32] - tails[bins])
    stands = (within >= 40) & (within >= 1.5 * np.maximum(trough, tails[bins + 32]))
    stands &= abs(reach) * (BINS + bins) / (2 * BINS) * 1.45 >= peak
    scores = stands * (within - trough) / np.sqrt(np.maximum(1, within + trough))
    return tails[bins[scores.argmax()]] * (scores.max() > 4)


def find_sound(powers, treble, live):
    """The frames [first, end), and the mean power of those that are surely sound."""
    all_live = np.convolve(live, np.ones(10), "valid") == 10
    sure, fringe, ratios = False, False, []
    for row, smooth in (powers, np.convolve(powers, np.full(3, 1 / 3, "f4"), "same")), (treble, treble):
        loudest = np.convolve(row, np.ones(3, "f4"), "valid").max() / 3
        floor = np.convolve(row, np.ones(10, "f4"), "valid")[all_live].min() / 10 if all_live.any() else 0
        ratios.append(floor / loudest)
        if loudest <= floor * 10**1.2:
            continue
        most = np.sqrt(float(floor) * float(loudest)) or np.inf
        sure = sure | (row >= min(max(floor * 10**1.2, loudest * 10**-4.5), most))
        fringe = fringe | (smooth >= min(max(floor * 10**0.6, loudest * 10**-5.5), most))
    sure = sure & live
    runs = np.flatnonzero(sure[2:] & sure[1:-1] & sure[:-2])
    if len(runs) == 0 or ratios[0] >= 10**-1.2:
        first, end = live.argmax(), len(live) - live[::-1].argmax()
        return max(0, first - 6), min(len(live), end + 6), powers[first:end].mean()
    fringe[[runs[0], runs[-1] + 2]] = True
    fringes = np.flatnonzero(fringe & live)
    gaps = np.flatnonzero(np.diff(fringes) > 20)
    starts, ends = fringes[np.append(0, gaps + 1)], fringes[np.append(gaps, -1)]
    margin = next((frames for floor, frames in [(-1.8, 35), (-3, 25), (-4.5, 15)] if ratios[0] > 10**floor), 6)
    first, last = starts[starts <= runs[0]][-1], ends[ends >= runs[-1] + 2][0]
    return max(0, first - margin), min(len(live), last + 1 + margin), powers[sure].mean()


@cache
def taper(size):
    return (get_window("hann", size) * 4 / (np.sqrt(3) * size)).astype("f4")


def spectrum(samples, rate):
    """The noise's power and the bandwidth."""
    size = min(2048, max(128, 2 ** round(np.log2(rate * 0.016))))
    count = min(192, len(samples) // size // 4 * 4)
    windows = sliding_window_view(samples, size)[:: (len(samples) - size) // (count - 1)][:count]
    bins = rfft((windows - windows.mean(axis=1, keepdims=True)) * taper(size))[:, 1:].view("f4").reshape(count, -1, 8)
    bands = np.sort(np.einsum("ijk,ijk->ji", bins, bins), axis=1)
    loud = 10 * np.log10(np.maximum(1e-24, bands[:, int(0.95 * count)]))
    above, band_hz, in_use = np.maximum.accumulate(loud[::-1])[::-1], rate / 2 / len(loud), len(loud)
    first = int(2500 / band_hz)
    cliffs = np.flatnonzero(loud[first:-4] - above[first + 4 :] >= 25) + first
    if len(cliffs):
        at = cliffs[0]
        in_use = at + 1 + np.flatnonzero(loud[at : at + 4] >= (loud[at] + above[at + 4]) / 2)[-1]
    return bands[:, int(0.1 * count)].sum() * 10**0.4, in_use * band_hz


def measure(samples, rate):
    """For mono float32 speech of 0.2 s or more."""
    size = 4 * int(rate / 400 + 0.5)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    starts = np.arange(0, frames.size, size)
    lows, highs = np.minimum.reduceat(frames.ravel(), starts), np.maximum.reduceat(frames.ravel(), starts)
    means, squares = frames @ np.full(size, 1 / size, "f4"), row_powers(frames)
    powers = np.maximum(0, squares - means * means)
    # The sum of squared steps, from products that need no copy of the clip.
    lagged = np.einsum("ij,ij->i", frames[:, 1:], frames[:, :-1])
    treble = np.maximum(0, 2 * squares - (2 * lagged + frames[:, 0] ** 2 + frames[:, -1] ** 2) / size)
    live = highs - lows > 2 * STEP
    offset, low, high = float(means.mean()), float(lows.min()), float(highs.max())
    reach = max(high - offset, offset - low)
    flattened = pile(frames, lows, offset, low - offset, reach) + pile(frames, highs, offset, high - offset, reach)
    if not flattened and max(high, -low) > 1:
        flattened = np.count_nonzero((frames < -1) | (frames >= 1))

    first, end, power = find_sound(powers, treble, live)
    inside = slice(live.argmax(), len(live) - live[::-1].argmax())
    noise, bandwidth = spectrum(frames[inside].ravel(), rate)
    rank = int(0.03 * len(powers[inside]))
    noise = min(noise, 2 * np.partition(powers[inside], rank)[rank])
    return {
        "lufs": loudness(frames, rate),
        "peak": max(high, -low),
        "rms": float(np.sqrt(squares.sum() * size / len(samples))),
        "dcOffset": offset,
        "soundStart": first * size / rate,
        "soundEnd": (len(samples) if end == len(frames) else end * size) / rate,
        "startDb": max(-100, decibels(powers[0]) - decibels(power)),
        "endDb": max(-100, decibels(samples[-size:].var()) - decibels(power)),
        "snrDb": min(100, max(-20, decibels(power - noise) - decibels(noise))),
        "bandwidthHz": bandwidth,
        "clippedShare": flattened / frames.size,
    }


def measure_file(path):
    integers, rate = soundfile.read(path, dtype="int16")
    samples = integers.astype("f4")
    samples *= STEP
    return measure(samples, rate), samples, rate


def measures_only(path):
    return measure_file(path)[0]


def measures_and_fingerprint(path):
    measures, samples, rate = measure_file(path)
    return measures, fingerprint(samples, rate)


def time_audit(work, manifest):
    size = len(os.sched_getaffinity(0))
    with multiprocessing.get_context("fork").Pool(size) as pool:
        pool.map(work, [manifest.parent / "0.wav"] * 4 * size, 1)
        start = time.perf_counter()
        paths = [manifest.parent / json.loads(line)["audio_filepath"] for line in manifest.read_text().splitlines()]
        pool.map(work, paths, 32)
        print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1] == "corpus":
        make_corpus(Path(sys.argv[2]), float(sys.argv[3]))
    else:
        time_audit(
            {"measures": measures_only, "fingerprints": measures_and_fingerprint}[sys.argv[1]], Path(sys.argv[2])
        )
