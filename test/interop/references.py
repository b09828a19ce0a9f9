"""Each feature preset, computed by the library that it has to match.

A library is imported only when one of its presets is used, and its filters and graphs are built once.
"""

from functools import cache, partial

import numpy as np


def _coqui_stt():
    import tensorflow as tf

    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def features(samples):
        power = tf.raw_ops.AudioSpectrogram(input=samples[:, None], window_size=512, stride=320, magnitude_squared=True)
        return tf.raw_ops.Mfcc(
            spectrogram=power, sample_rate=16000, upper_frequency_limit=8000, dct_coefficient_count=26
        )[0]

    return features


def _kaldi_fbank(window="povey"):
    import torch
    from torchaudio.compliance import kaldi

    return lambda samples: kaldi.fbank(
        torch.from_numpy(samples)[None] * 32768, num_mel_bins=80, dither=0.0, window_type=window
    )


def _log_mel():
    import torch
    import torchaudio

    mel = torchaudio.transforms.MelSpectrogram(16000, n_fft=512, win_length=400, hop_length=160, n_mels=80)
    return lambda samples: mel(torch.from_numpy(samples)).clamp_(min=1e-10).log_().T


def _tensorflow_asr(kind="log-mel", centre=True, top_db=80.0, normalize_signal=True, normalize="clip"):
    """The steps of TensorFlowASR 1.0's TFSpeechFeaturizer, in TensorFlow's own ops."""
    import tensorflow as tf

    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def features(signal):
        if normalize_signal:
            signal /= tf.reduce_max(tf.abs(signal)) + 1e-9
        signal = tf.concat([signal[:1], signal[1:] - 0.97 * signal[:-1]], 0)
        if centre:
            signal = tf.pad(signal, [[256, 256]], "REFLECT")
        window = tf.pad(tf.signal.hann_window(400), [[56, 56]])
        values = tf.square(tf.abs(tf.signal.rfft(tf.signal.frame(signal, 512, 160) * window)))
        if kind != "spectrogram":
            values @= tf.signal.linear_to_mel_weight_matrix(80, 257, 16000, 0.0, 8000.0)
        values = 10 / np.log(10) * tf.math.log(tf.maximum(values, 1e-10))
        if top_db is not None:
            values = tf.maximum(values, tf.reduce_max(values) - top_db)
        values = tf.signal.mfccs_from_log_mel_spectrograms(values) if kind == "mfcc" else values[:, :80]
        mean, variance = tf.nn.moments(values, {"clip": [0, 1], "frame": [1], "band": [0]}[normalize], keepdims=True)
        return (values - mean) / tf.sqrt(variance + 1e-9)

    return features


def _tacotron(mel):
    import librosa

    weights = librosa.filters.mel(sr=22050, n_fft=2048, n_mels=80)

    def features(samples):
        samples = np.append(samples[0], samples[1:] - 0.97 * samples[:-1])
        values = np.abs(librosa.stft(samples, n_fft=2048, hop_length=275, win_length=1102, pad_mode="reflect"))
        if mel:
            values = weights @ values
        return np.clip((20 * np.log10(np.maximum(1e-5, values)) - 20 + 100) / 100, 1e-8, 1).T

    return features


def _whisper(bands):
    from transformers import WhisperFeatureExtractor

    extractor = WhisperFeatureExtractor(feature_size=bands)
    return lambda samples: extractor(samples, sampling_rate=16000, return_tensors="np").input_features[0].T


def _librosa_mfcc():
    import librosa

    return lambda samples: librosa.feature.mfcc(y=samples, sr=16000, n_mfcc=13, n_fft=480, hop_length=160, n_mels=40).T


PRESETS = {
    "coqui-stt": _coqui_stt,
    "kaldi-fbank": _kaldi_fbank,
    "log-mel": _log_mel,
    "tensorflow-asr": _tensorflow_asr,
    "tacotron": partial(_tacotron, mel=True),
    "tacotron-linear": partial(_tacotron, mel=False),
    "whisper": partial(_whisper, 80),
    "whisper-128": partial(_whisper, 128),
}

# Settings that no preset uses. test/unit/features/cases.js has the same names.
VARIANTS = {
    "tensorflow-asr-per-frame": partial(_tensorflow_asr, centre=False, top_db=None, normalize="frame"),
    "tensorflow-asr-per-band": partial(_tensorflow_asr, top_db=None, normalize_signal=False, normalize="band"),
    "tensorflow-asr-spectrogram": partial(_tensorflow_asr, kind="spectrogram"),
    "tensorflow-asr-mfcc": partial(_tensorflow_asr, kind="mfcc"),
    "kaldi-fbank-hamming": partial(_kaldi_fbank, window="hamming"),
    "librosa-mfcc": _librosa_mfcc,
}


def sample_rate(name):
    return 22050 if name.startswith("tacotron") else 16000


@cache
def featurizer(name):
    """The library's function for a preset or variant. It returns the library's own array type."""
    return (PRESETS | VARIANTS)[name]()


def reference_features(name, samples):
    """Float32 [frames, width] for mono samples in [-1, 1] at `sample_rate(name)`."""
    return np.ascontiguousarray(featurizer(name)(np.array(samples, dtype=np.float32)), dtype=np.float32)


def reference_trim(samples, top_db=60, frame_samples=2048, hop_samples=512):
    """(start, end) by the steps of `librosa.effects.trim`, with the mirrored ends that it had before 0.9."""
    import librosa

    rms = librosa.feature.rms(y=samples, frame_length=frame_samples, hop_length=hop_samples, pad_mode="reflect")[0]
    loud = np.flatnonzero(librosa.amplitude_to_db(rms, ref=np.max, top_db=None) > -top_db)
    return int(loud[0]) * hop_samples, min(len(samples), (int(loud[-1]) + 1) * hop_samples)
