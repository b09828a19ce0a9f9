"""Exports openai/whisper-tiny with Optimum, lays it out as Hugging Face's ONNX builds are, and prints that folder."""

import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

# The exporter needs an older Transformers than the tests compare against, so it gets a folder of its own.
EXPORTER = [
    "optimum-onnx==0.1.0",
    "optimum==2.1.0",
    "transformers==4.57.6",
    "tokenizers==0.22.2",
    "huggingface_hub==0.36.2",
]

cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "earmark-test"
folder = cache / f"whisper-tiny-{zlib.crc32(Path(__file__).read_bytes())}"

if not folder.exists():
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        packages, built = Path(scratch, "packages"), Path(scratch, "model")

        def python(*args):
            env = os.environ | {"PYTHONPATH": str(packages), "USE_TF": "0"}
            result = subprocess.run([sys.executable, *args], env=env, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                sys.exit(result.stderr)

        python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", packages, *EXPORTER)
        task = "automatic-speech-recognition-with-past"
        python(
            "-m",
            "optimum.commands.optimum_cli",
            "export",
            "onnx",
            "--model",
            "openai/whisper-tiny",
            "--task",
            task,
            built,
        )
        (built / "onnx").mkdir()
        for name in ["encoder_model.onnx", "decoder_model_merged.onnx"]:
            shutil.move(built / name, built / "onnx")
        for unused in built.glob("*.onnx"):
            unused.unlink()
        built.rename(folder)
print(folder)
