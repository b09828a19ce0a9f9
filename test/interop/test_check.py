"""CTC models as Earmark converts and runs them, against Transformers."""

import json
import os
import subprocess

import jiwer
import numpy as np
import onnxruntime
import pytest
import torch
import transformers
from conftest import bundle_driver, index_of, write_manifest


@pytest.fixture(scope="module")
def convert():
    bundle = bundle_driver("check")
    return lambda orders: subprocess.run(["node", bundle], input=json.dumps(orders, default=str).encode(), check=True)


def tiny_model(kind, **settings):
    torch.manual_seed(1)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(kind, conv_dim=[32] * 7, initializer_range=0.1, **sizes, **settings)
    model = transformers.AutoModelForCTC.from_config(config).eval()
    # Gains start at 1 and biases at 0, which would hide one that is left out.
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter += torch.randn_like(parameter) * 0.1
    return model


@pytest.mark.parametrize(
    ("kind", "settings", "dtype"),
    [
        ("wav2vec2", {}, torch.float32),
        ("wav2vec2", {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}, torch.float16),
        ("hubert", {"feat_proj_layer_norm": False, "num_conv_pos_embeddings": 31, "conv_bias": True}, torch.bfloat16),
    ],
)
def test_converted_weights_give_what_transformers_gives(convert, speech, tmp_path, kind, settings, dtype):
    model = tiny_model(kind, **settings).to(dtype)
    model.save_pretrained(tmp_path)
    samples = speech[0][0][None] / speech[0][0].std()
    expected = model.float()(torch.from_numpy(samples)).logits.detach().numpy()
    request = {"weights": tmp_path / "model.safetensors", "config": model.config.to_dict()}
    tolerances = {"float32": 1e-4, "int8": 0.06}
    convert([request | {"precision": each, "target": tmp_path / each} for each in tolerances])
    for precision, tolerance in tolerances.items():
        [actual] = onnxruntime.InferenceSession(tmp_path / precision).run(None, {"input_values": samples})
        assert np.linalg.norm(actual - expected) < tolerance * np.linalg.norm(expected), precision


@pytest.mark.filterwarnings("ignore")
def test_a_graph_that_pytorch_exported_reads_as_pytorch_does(cli, speech, tmp_path):
    model = tiny_model("wav2vec2", feat_extract_norm="layer", do_stable_layer_norm=True, vocab_size=28)
    # A trained model is as sure of itself.
    model.lm_head.weight.data *= 30
    model.set_attn_implementation("eager")
    symbols = ["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz"]
    (tmp_path / "vocab.json").write_text(json.dumps({symbol: index for index, symbol in enumerate(symbols)}))
    names = ["input_values", "attention_mask"]
    example = (torch.randn(1, 8000), torch.ones(1, 8000, dtype=torch.int64))
    ports = {"input_names": names, "output_names": ["logits"], "dynamic_axes": {name: {1: "samples"} for name in names}}
    torch.onnx.export(model, example, tmp_path / "model.onnx", dynamo=False, **ports)

    samples = speech[4][0]
    best = model(torch.from_numpy((samples - samples.mean()) / samples.std())[None]).logits[0].argmax(-1)
    expected = "".join(symbols[index] for index in best.unique_consecutive() if index > 1)
    [line] = cli("check", write_manifest(tmp_path / "speech", speech[4:5]), "--model", tmp_path)
    assert len(expected) > 20
    assert jiwer.cer(expected, line["heard"].replace(" ", "")) < 0.1


@pytest.mark.skipif("EARMARK_CTC_MODEL" not in os.environ, reason="EARMARK_CTC_MODEL=$(node test/models/ctc.js)")
def test_the_default_model_finds_a_wrong_word_in_real_speech(cli, speech, tmp_path):
    clips = speech[:5]
    clips[1] = (clips[1][0], clips[1][1].replace("password", "surname"))
    # The set-up left its weights in the hub's cache, so this converts them as a user's first check does.
    worst, *others = cli("check", write_manifest(tmp_path, clips))
    assert index_of(worst["id"]) == 1
    assert [word["word"] for word in worst["words"] if word["score"] > 0.5] == ["surname"]
    assert [line["score"] < 0.5 for line in others] == [True] * 4
