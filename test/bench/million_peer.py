"""Prints the seconds that Lhotse takes to load the clips of a NeMo manifest, once they are a manifest of its own."""

import json
import sys
import time

from lhotse import load_manifest

RATE = 16_000


def cut_of(row):
    name, seconds = row["audio_filepath"], row["duration"]
    span = {"id": name, "start": 0, "duration": seconds, "channel": 0}
    recording = {
        "id": name,
        "sources": [{"type": "file", "channels": [0], "source": name}],
        "sampling_rate": RATE,
        "num_samples": round(seconds * RATE),
        "duration": seconds,
    }
    supervision = {**span, "recording_id": name, "text": row["text"], "speaker": row["speaker"]}
    return {**span, "supervisions": [supervision], "recording": recording, "type": "MonoCut"}


manifest, cuts_path = sys.argv[1:]
with open(manifest, encoding="utf-8") as rows, open(cuts_path, "w", encoding="utf-8") as cuts:
    cuts.writelines(json.dumps(cut_of(json.loads(line))) + "\n" for line in rows)

started = time.perf_counter()
loaded = load_manifest(cuts_path)
print(json.dumps({"seconds": time.perf_counter() - started, "clips": len(loaded)}))
