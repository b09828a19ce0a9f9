"""Each augmentation's effect on real speech, against NumPy, SciPy, soxr and TensorFlow's own ops."""

import json
import subprocess

import numpy as np
import pytest
import soundfile
import soxr
import tensorflow as tf
from conftest import assert_features_match, bundle_driver
from scipy import ndimage, signal, stats

RATE = 16000
WAVEFORM = ["--recipe", "espnet"]
MFCC = ["--recipe", "coqui-stt"]
LOG_POWER = {"type": "spectrogram", "spectrum": "power", "log": {"unit": "ln", "floor": 1e-30}}
POWERS = [*MFCC, "--set", f"features={json.dumps(LOG_POWER)}"]


@pytest.fixture(scope="module")
def clip(speech):
    return speech[0][0] / 2


@pytest.fixture
def augment(cli, clip, tmp_path):
    """Gives what the model gets, and the values that the first step drew."""

    def run(*specs, under=WAVEFORM, samples=clip, seed=1):
        soundfile.write(tmp_path / "in.wav", samples, RATE, subtype="FLOAT")
        out = tmp_path / "out.npy"
        [result] = cli("augment", tmp_path / "in.wav", "--augment", *specs, *under, "--seed", seed, "-o", out)
        return np.exp(np.load(out).astype("f8")) if under is POWERS else np.load(out), result["draws"][0]["values"]

    return run


def decibels(wanted, unwanted):
    return 10 * np.log10(np.sum(np.square(wanted, dtype="f8")) / np.sum(np.square(unwanted, dtype="f8")))


def peak(samples):
    return np.abs(samples).max()


def spectrogram(samples):
    return tf.raw_ops.AudioSpectrogram(input=samples[:, None], window_size=512, stride=320, magnitude_squared=True)[0]


def mfcc(powers):
    powers = tf.cast(powers, tf.float32)[None]
    return tf.raw_ops.Mfcc(spectrogram=powers, sample_rate=RATE, upper_frequency_limit=8000, dct_coefficient_count=26)[
        0
    ]


def resize(matrix, size, op=tf.raw_ops.ResizeBilinear):
    return op(images=tf.cast(matrix, tf.float32)[None, :, :, None], size=size)[0, :, :, 0].numpy()


def runs_of(flags):
    return [part.stop - part.start for (part,) in ndimage.find_objects(ndimage.label(flags)[0])]


def test_speed_is_resampling(augment, clip):
    smooth = signal.sosfilt(signal.butter(12, 5000, fs=RATE, output="sos"), clip).astype("f4")
    for spec in ["speed[factor=0.9]", "speed[factor=1.13]"]:
        out, drawn = augment(spec, samples=smooth)
        expected = soxr.resample(smooth, RATE * drawn["factor"], RATE, "VHQ")
        assert abs(len(out) - len(expected)) <= 1
        assert decibels(expected[:-1], out[: len(expected) - 1] - expected[:-1]) > 70


def test_stretch_interpolates_as_esc_does(augment, clip):
    out, drawn = augment("stretch")
    assert drawn["factor"] != 1
    positions = np.arange(int(len(clip) * drawn["factor"])) / drawn["factor"]
    np.testing.assert_allclose(out, np.interp(positions, np.arange(len(clip)), clip), atol=1e-6)


def test_gain_and_volume(augment, clip):
    out, drawn = augment("gain[db=-6~3]")
    np.testing.assert_allclose(out, clip * 10 ** (drawn["db"] / 20), atol=1e-6)
    np.testing.assert_allclose(augment("volume[dbfs=-10]")[0], clip * 0.2236 / peak(clip), atol=1e-4)
    np.testing.assert_allclose(augment("volume[dbfs=9.0309]")[0], (2 * clip / peak(clip)).clip(-1, 1), atol=1e-5)


@pytest.mark.parametrize(("colour", "exponent"), [("white", 0), ("pink", 1), ("brown", 2)])
def test_generated_noise_has_its_snr_and_colour(augment, clip, colour, exponent):
    out, drawn = augment(f"noise[source={colour},snr=12~4]")
    assert decibels(clip, out - clip) == pytest.approx(drawn["snr"], abs=0.001)
    hz, power = signal.welch(out - clip, RATE, nperseg=1024)
    band = (hz > 100) & (hz < 3000)
    assert np.polyfit(np.log(hz[band]), np.log(power[band]), 1)[0] == pytest.approx(-exponent, abs=0.1)


def test_noise_from_a_file_is_converted_to_the_clips_rate(augment, clip, tmp_path):
    tone = 0.3 * np.sin(2 * np.pi * 1000 * np.arange(20 * 44100) / 44100)
    soundfile.write(tmp_path / "hum.wav", np.stack([tone, tone], axis=1), 44100)
    out, _ = augment(f"noise[source={tmp_path / 'hum.wav'},snr=5]")
    assert decibels(clip, out - clip) == pytest.approx(5, abs=0.001)
    hz, power = signal.welch(out - clip, RATE, nperseg=1024)
    assert hz[power.argmax()] == 1000


def test_overlay_loops_its_source_and_compares_peaks(augment, clip, tmp_path):
    loop = np.random.default_rng(0).uniform(-0.5, 0.5, 9000).astype("f4")
    (tmp_path / "sounds").mkdir()
    for name, part in [("a", loop[:4000]), ("b", loop[4000:])]:
        soundfile.write(tmp_path / "sounds" / f"{name}.wav", part, RATE, subtype="FLOAT")
    out, _ = augment(f"overlay[source={tmp_path / 'sounds'},snr=6,layers=2]")
    scores = np.fft.irfft(np.fft.rfft(loop) * np.fft.rfft((out - clip)[:9000]).conj())
    layers = sum(np.resize(np.roll(loop, -start), len(clip)) for start in scores.argsort()[-2:])
    mixed = clip + layers * peak(clip) / peak(layers) * 10 ** (-6 / 20)
    np.testing.assert_allclose(out, mixed * peak(clip) / peak(mixed), atol=1e-6)


def test_reverb_is_five_combs(augment, clip):
    combs = [np.r_[1, np.zeros(delay - 1), -(10**-0.5)] for delay in (320, 357, 432, 545, 583)]
    mixed = clip + sum(signal.lfilter([1], comb, clip) for comb in combs)
    np.testing.assert_allclose(augment("reverb")[0], mixed * peak(clip) / peak(mixed), atol=1e-6)


@pytest.mark.parametrize("taps", [90, 8000, 70_000])
def test_rir_is_a_convolution_that_keeps_time_and_power(augment, clip, tmp_path, taps):
    response = np.random.default_rng(0).normal(0, 0.05, taps) * np.geomspace(1, 1e-2, taps)
    response[77] = -0.9
    soundfile.write(tmp_path / "hall.wav", np.stack([response, response[::-1]], axis=1), RATE, subtype="FLOAT")
    expected = signal.fftconvolve(clip, response)[77 : 77 + len(clip)]
    expected *= np.linalg.norm(clip) / np.linalg.norm(expected)
    np.testing.assert_allclose(augment(f"rir[source={tmp_path / 'hall.wav'}]")[0], expected, atol=2e-6)


def test_generated_room_decays_as_asked(augment):
    out, _ = augment("rir[rt60=0.6,drr=-4]", samples=signal.unit_impulse(RATE, 100, "f4") / 2)
    assert np.abs(out).argmax() == 100
    assert decibels(out[100], out[101:]) == pytest.approx(-4, abs=0.01)
    schroeder = 10 * np.log10(np.cumsum(out[:100:-1].astype("f8") ** 2)[::-1][:6000])
    assert -60 / np.polyfit(np.arange(6000) / RATE, schroeder, 1)[0] == pytest.approx(0.6, rel=0.05)


def test_resample_removes_only_what_the_lower_rate_cannot_hold(augment):
    noise = np.random.default_rng(0).normal(0, 0.1, 2 * RATE + 1).astype("f4")
    out, _ = augment("resample[rate=6000]", samples=noise)
    assert len(out) == len(noise)
    hz, gains = signal.welch(out, RATE, "blackmanharris")
    gains = 10 * np.log10(gains / signal.welch(noise, RATE, "blackmanharris")[1])
    assert np.abs(gains[(hz > 200) & (hz < 2500)]).max() < 0.1
    assert gains[hz > 3300].max() < -70


def test_codec_loses_more_at_a_lower_rate_and_keeps_time(augment, clip):
    [rough, fine] = [augment(f"codec[bitrate={rate}]")[0] for rate in (6000, 64000)]
    assert len(rough) == len(fine) == len(clip)
    assert signal.correlate(fine, clip).argmax() == len(clip) - 1
    assert 0 < decibels(clip, rough - clip) < 12 < 20 < decibels(clip, fine - clip) < 60


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_pitch_resizes_frequency(augment, clip, factor):
    powers = spectrogram(clip)
    resized = resize(powers, [len(powers), int(257 * factor)])[:, :257]
    expected = mfcc(np.pad(resized, [(0, 0), (0, 257 - resized.shape[1])]))
    assert_features_match(augment(f"pitch[pitch={factor}]", under=MFCC)[0], expected.numpy())


@pytest.mark.parametrize(("keys", "frames"), [("factor=1.3", 134), ("factor=0.7", 250), ("max_time=2000", 100)])
def test_tempo_resizes_time(augment, clip, keys, frames):
    powers = spectrogram(clip)
    assert len(powers) == 175
    out, _ = augment(f"tempo[{keys}]", under=MFCC)
    # TensorFlow computes positions in float32, which shows where a loud frame follows a quiet one.
    errors = np.abs(out - mfcc(resize(powers, [frames, 257])))
    assert errors.mean() < 1e-4


def test_warp_follows_a_bicubic_field(augment, clip, tmp_path):
    random = np.random.default_rng(0)
    rows, points = ndimage.gaussian_filter(random.normal(size=(64, 32)), 2), random.normal(size=(6, 2))
    settings = {"num_t": 6, "num_f": 2, "warp_t": 0.9, "warp_f": 0.6}
    request = json.dumps({"rows": rows.tolist(), "settings": settings, "points": points.tolist()})
    out = json.loads(subprocess.check_output(["node", bundle_driver("warp")], input=request, text=True))

    field = resize(np.pad(points, 1), rows.shape, tf.raw_ops.ResizeBicubic)
    shifts = np.stack([field * 0.9 * 64 / 14, field * 0.6 * 32 / 6])
    expected = ndimage.map_coordinates(rows, np.indices(rows.shape) - shifts, order=1, mode="nearest")
    np.testing.assert_allclose(np.reshape(out, rows.shape), expected, atol=1e-5)
    assert np.abs(augment("warp[nt=4,wt=0.5]", under=MFCC)[0] - mfcc(spectrogram(clip))).mean() > 0.1


def test_masks_zero_whole_frames_and_bins_and_nothing_else(augment, clip):
    out, _ = augment("frequency_mask[n=1,size=17]", "time_mask[n=1,size=110]", under=POWERS)
    masked = out < 2e-30
    frames, bins = masked.all(axis=1), masked.all(axis=0)
    assert (runs_of(frames), runs_of(bins)) == ([5], [17])
    np.testing.assert_array_equal(masked, frames[:, None] | bins)
    np.testing.assert_allclose(out[~masked], spectrogram(clip).numpy()[~masked], rtol=1e-2, atol=1e-8)

    out, _ = augment("time_mask[domain=features,n=1,size=200]", under=MFCC)
    assert runs_of((out == 0).all(axis=1)) == [10]
    assert (out == 0).sum() == 10 * 26
    out, _ = augment("time_mask[domain=signal,n=1,size=50]", samples=np.full(RATE, 0.25, "f4"))
    assert runs_of(out != 0.25) == runs_of(out == 0) == [800]


def test_dropout_zeroes_its_rate_and_rescales_nothing(augment, clip):
    out, _ = augment("dropout[rate=0.2]", under=POWERS)
    kept = out > 2e-30
    assert stats.binomtest(int((~kept).sum()), kept.size, 0.2).pvalue > 0.001
    np.testing.assert_allclose(out[kept], spectrogram(clip).numpy()[kept], rtol=1e-2, atol=1e-8)


def test_add_and_multiply_draw_independent_normal_numbers(augment, clip):
    plain = mfcc(spectrogram(clip)).numpy()
    flat = np.full(4 * RATE, 0.25, "f4")
    for normals in [
        (augment("add", under=MFCC)[0] - plain).ravel() / 5,
        (augment("multiply[stddev=-2]", under=MFCC)[0] / plain - 1).ravel() / 2,
        (augment("add[domain=signal,stddev=0.05]", samples=flat)[0] - flat) / 0.05,
    ]:
        assert stats.kstest(normals, "norm").pvalue > 0.001
        assert all(stats.pearsonr(normals[lag:], normals[:-lag]).pvalue > 0.001 for lag in (1, 4, 8))


def test_negative_powers_become_zero(augment):
    out, _ = augment("multiply[domain=spectrogram,stddev=1]", under=POWERS)
    assert np.isfinite(out).all()
    assert (out < 2e-30).mean() == pytest.approx(stats.norm.cdf(-1), abs=0.01)


def test_resynthesis_has_the_changed_spectrogram(cli, clip, tmp_path):
    def heard(spec, samples):
        soundfile.write(tmp_path / "in.wav", samples, RATE)
        [result] = cli("augment", tmp_path / "in.wav", "--augment", spec, "-o", tmp_path / "out.wav")
        assert result["resynthesised"]
        return soundfile.read(tmp_path / "out.wav", dtype="float32")[0]

    assert decibels(clip, heard("pitch[pitch=1]", clip) - clip) > 40
    hz, power = signal.welch(heard("pitch[pitch=1.25]", 0.3 * np.sin(np.arange(RATE) * np.pi / 8)), RATE, nperseg=2048)
    assert hz[power.argmax()] == pytest.approx(1250, abs=20)
    wanted = np.sqrt(resize(spectrogram(clip), [134, 257]))
    assert decibels(wanted, np.sqrt(spectrogram(heard("tempo[factor=1.3]", clip))) - wanted) > 12
