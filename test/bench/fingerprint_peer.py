"""Earmark's audio fingerprint in NumPy: the benchmark's peer, and the reference for test/interop/test_fingerprint.py.

src/audit/duplicates/fingerprint.ts explains the method, and layout.ts the bytes.
"""

from functools import cache
from math import ceil, gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.linalg import hadamard
from scipy.ndimage import maximum_filter1d

RATE_HZ = 4000
REACH = 4  # Half the low-pass filter, in samples at RATE_HZ.
STEP = 16  # Samples in a step of the envelope.
PAD_STEPS = 32
RIVAL_STEPS = 10
WINDOW = 512
CUT_MS = 24
FIRST_BIN, BINS = 44, 160


def hann(length):
    return (np.sin(np.pi * (np.arange(length) + 1) / (length + 1)) ** 2).astype("f4")


def projections():
    """[2, BINS, 32] of 1 and -1."""
    state, signs = 1, []
    for _ in range(2 * BINS):
        state = (state * 1664525 + 1013904223) % 2**32
        signs.append(1 if state >> 31 else -1)
    return (np.reshape(signs, (2, BINS, 1)) * np.tile(hadamard(32), (BINS // 32, 1))).astype("f4")


PROJECTIONS, TAPER, SMOOTHING = projections(), hann(WINDOW), hann(11)
RAMPS = np.stack([STEP - np.arange(STEP), np.arange(STEP)], 1).astype("f4") / STEP
BAND_PASS = np.array([1, 0, -4, 0, 6, 0, -4, 0, 1], "f4")


@cache
def low_pass(rate_hz):
    """[inputs, outputs] weights that resample one period by a matrix product, its length, and its lead."""
    phases = RATE_HZ // gcd(rate_hz, RATE_HZ)
    outputs = phases * ceil(32 / phases)
    period, lead = outputs * rate_hz // RATE_HZ, ceil(REACH * rate_hz / RATE_HZ)
    distance = (np.arange(period + 2 * lead)[:, None] - lead) * RATE_HZ / rate_hz - np.arange(outputs)
    taper = np.cos(np.pi * distance / (2 * REACH)) ** 2 * (abs(distance) < REACH)
    return (np.sinc(distance) * taper * RATE_HZ / rate_hz).astype("f4"), period, lead


def narrowed(samples, rate_hz):
    """The audio at RATE_HZ, in whole steps, with PAD_STEPS of silence at each end."""
    weights, period, lead = low_pass(rate_hz)
    count, periods = len(samples) * RATE_HZ // rate_hz, ceil(len(samples) / period)
    padded = np.zeros(periods * period + 2 * lead, "f4")
    padded[lead : lead + len(samples)] = samples
    low = np.ascontiguousarray(sliding_window_view(padded, len(weights))[::period]) @ weights
    signal = np.zeros((ceil(count / STEP) + 2 * PAD_STEPS) * STEP, "f4")
    signal[PAD_STEPS * STEP :][:count] = low.ravel()[:count]
    return signal


def landmarks(signal):
    """The steepest rises and falls of the envelope, in order: their positions in samples, levels, and which fall."""
    energy, carried = (np.square(np.correlate(signal, BAND_PASS, "same")).reshape(-1, STEP) @ RAMPS).T
    energy[1:] += carried[:-1]
    envelope = np.sqrt(np.correlate(energy, SMOOTHING, "same"))
    slope = np.zeros_like(envelope)
    slope[2:-2] = envelope[4:] - envelope[:-4]
    both = np.stack([slope, -slope], 1)
    is_peak = both == maximum_filter1d(both, 2 * RIVAL_STEPS + 1, axis=0)
    step, falls = np.nonzero(is_peak & (both > np.maximum(0.1 * envelope, 0.004 * envelope.max())[:, None]))
    loud_side = sliding_window_view(envelope, 11)[np.where(falls, step - 16, step + 6)]
    varies = loud_side.min(1) <= 0.975 * loud_side.max(1)
    step, falls = step[varies], falls[varies]
    before, at, after = slope[step - 1], slope[step], slope[step + 1]
    position = (step + 0.5 * (before - after) / (before - 2 * at + after).astype("f8")) * STEP
    return position, envelope[step], falls


def fingerprint(samples, rate_hz):
    """Mono float32 samples, as the bytes that `fingerprintOf` gives."""
    duration_ms = int(len(samples) * 1000 / rate_hz + 0.5)
    header = np.uint32(duration_ms).tobytes()
    if len(samples) == 0 or rate_hz < RATE_HZ:
        return header
    signal = narrowed(samples, rate_hz)
    position, level, falls = landmarks(signal)
    starts = np.floor(position + 0.5).astype(int) - WINDOW // 2
    spectra = abs(rfft(sliding_window_view(signal, WINDOW)[starts] * TAPER)[:, FIRST_BIN - 1 : FIRST_BIN + BINS + 1])
    roots = np.sqrt(spectra)
    slopes = [each[:, 2:] - each[:, :-2] for each in (spectra, roots)]
    bits = np.hstack([slopes[0] @ PROJECTIONS[0], slopes[1] @ PROJECTIONS[1]]) > 0
    codes = np.packbits(bits, axis=1, bitorder="little").view("<u4")

    time_ms = np.floor((position - PAD_STEPS * STEP) * 1000 / RATE_HZ + 0.5).astype(int)
    is_broad = roots.mean(1) > 0.09 * roots.max(1)
    kept = is_broad & (time_ms >= CUT_MS) & (time_ms <= duration_ms - CUT_MS)
    if not kept.any():
        return header
    below_db = np.minimum(63, np.floor(20 * np.log10(level[kept].max() / level[kept]) + 0.5)).astype(int)
    places = time_ms[kept] << 7 | below_db << 1 | falls[kept]
    return header + np.column_stack([places, codes[kept]]).astype("<u4").tobytes()
