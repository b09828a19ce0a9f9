import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "assets" / "demo"


def bundle_driver(name):
    """Builds `NAME-driver.js` where it finds the native packages, and returns the bundle's path."""
    bundle = ROOT / "node_modules" / ".cache" / "earmark-drivers" / f"{name}.cjs"
    options = ["--bundle", "--platform=node", "--log-level=error", f"--outfile={bundle}"]
    options += [f"--external:{package}" for package in ["@node-rs/*", "@duckdb/*", "node-av"]]
    options += [f"--define:import.meta.dirname={json.dumps(str(ROOT / 'dist'))}"]
    subprocess.run(["npx", "esbuild", f"test/interop/{name}-driver.js", *options], cwd=ROOT, check=True)
    return bundle


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """Runs the built command line with --json, and returns its lines."""
    env = os.environ | {"EARMARK_HOME": str(tmp_path_factory.mktemp("home"))}

    def run(*args, status=0):
        command = ["node", ROOT / "dist" / "cli.cjs", *map(str, args), "--json"]
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def speech():
    """Twelve clean 16 kHz clips of the demo, as (samples, transcript)."""
    rows = [json.loads(line) for line in (DEMO / "manifest.jsonl").read_text().splitlines() if line.endswith("}")]
    clips = []
    for row in rows:
        path = DEMO / row["audio_filepath"]
        if len(clips) == 12 or not (path.exists() and row["text"].isascii() and 0 < len(row["text"]) < 80):
            continue
        try:
            samples, rate = soundfile.read(path, dtype="float32")
        except soundfile.LibsndfileError:
            continue
        if rate == 16000 and samples.ndim == 1:
            clips.append((samples, row["text"]))
    assert len(clips) == 12
    return clips


def write_manifest(folder, clips, rate=16000, **columns):
    """A NeMo manifest of `0.wav`, `1.wav`, ... Each of `columns` gives a further field, by clip."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "manifest.jsonl", "w") as manifest:
        for index, (samples, text) in enumerate(clips):
            soundfile.write(folder / f"{index}.wav", (samples * 32768).round().clip(-32768, 32767).astype("i2"), rate)
            fields = {name: values[index] for name, values in columns.items()}
            print(json.dumps({"audio_filepath": f"{index}.wav", "text": text, **fields}), file=manifest)
    return folder


def run_snippet(snippet):
    """Runs the Python that an export prints, and returns its variables after each turn of its loop."""
    assert snippet.rstrip().endswith("\n    ...")
    turns = []
    exec(snippet.rstrip().removesuffix("...") + "turns.append(dict(globals()))", {"turns": turns})
    return turns


def index_of(clip_id):
    return int(clip_id.removesuffix(".wav"))


def assert_features_match(actual, expected):
    """No float32 code bounds its worst error near the floor, so the mean and the 99.9th percentile are checked."""
    assert actual.dtype == np.float32
    assert actual.shape == expected.shape
    errors = np.abs(actual - expected)
    assert errors.mean() < 1e-4
    assert np.quantile(errors, 0.999) < 1e-3
