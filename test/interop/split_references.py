"""Coqui STT's ring rule over Python's webrtcvad, with true times. The tests and the benchmark both use it."""

from collections import deque

import webrtcvad

FRAME_BYTES = 960
RING_FRAMES = 10


def webrtc_decisions(pcm, mode):
    is_speech = webrtcvad.Vad(mode).is_speech
    frames = memoryview(pcm)
    return [is_speech(frames[at : at + FRAME_BYTES], 16000) for at in range(0, len(pcm) - FRAME_BYTES + 1, FRAME_BYTES)]


def ring_segments(decisions):
    """(start, end) in milliseconds."""
    ring, start, segments = deque(maxlen=RING_FRAMES), None, []
    for frame, voiced in enumerate(decisions):
        ring.append(voiced)
        if ring.count(start is None) > RING_FRAMES / 2:
            if start is None:
                start = frame + 1 - len(ring)
            else:
                segments.append((30 * start, 30 * (frame + 1)))
                start = None
            ring.clear()
    return segments if start is None else [*segments, (30 * start, 30 * len(decisions))]
