"""SigLIP runs with real weights through both libraries. CLIP and BLIP run as tiny random models."""

import json
import re
import shutil
import string

import numpy as np
import pytest
from PIL import Image, ImageDraw

import temprel
from temprel.errors import TempRelError
from temprel.measure.video import measure_video
from temprel.scorers import hardware
from temprel.scorers.registry import load_scorer
from temprel.scorers.transformers_models import BlipMatcher, TransformersDualEncoder
from temprel.scorers.weights import folder_weights, hub_weights
from tests.media.clips import Clip

pytestmark = pytest.mark.models

SIGLIP = "google/siglip-base-patch16-224"
FILLER = "Look at the whole of this picture with care and then say what it is that you can see in it. " * 4
TOWER = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = TOWER | {"image_size": 32, "patch_size": 16, "initializer_range": 0.2}


def disc(colour):
    image = Image.new("RGB", (320, 180), "white")
    ImageDraw.Draw(image).ellipse((90, 20, 230, 160), colour)
    return image


DISCS = [disc("red"), disc("blue")]


@pytest.fixture(scope="module")
def disc_embeddings():
    return load_scorer("siglip").embed_images(DISCS)


def save_tiny(folder, kind):
    import torch
    import transformers as hf

    torch.manual_seed(0)
    text = TOWER | {"max_position_embeddings": 16, "vocab_size": 64}
    if kind == "clip":
        words = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
        vocabulary = {word: number for number, word in enumerate([*words, "<|startoftext|>", "<|endoftext|>"])}
        config = hf.CLIPConfig(text_config=text | {"bos_token_id": 52, "eos_token_id": 53}, vision_config=VISION)
        images = hf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
        model, processor = hf.CLIPModel(config), hf.CLIPProcessor(images, hf.CLIPTokenizer(vocabulary, []))
    else:
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
        tokenizer = hf.BertTokenizer({word: number for number, word in enumerate(words)})
        config = hf.BlipConfig(text_config=text, vision_config=VISION, initializer_range=0.2)
        images = hf.BlipImageProcessor(size={"height": 32, "width": 32})
        model, processor = hf.BlipForImageTextRetrieval(config), hf.BlipProcessor(images, tokenizer)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model.eval().requires_grad_(False), processor


def test_siglip_agrees_with_transformers_own_recipe(disc_embeddings):
    from transformers import AutoModel, AutoProcessor

    inputs = AutoProcessor.from_pretrained(SIGLIP)(
        text=["a red circle"], images=DISCS[0], padding="max_length", max_length=64, return_tensors="pt"
    )
    expected = AutoModel.from_pretrained(SIGLIP).requires_grad_(False)(**inputs)
    scorer = load_scorer(SIGLIP)
    assert disc_embeddings[0] @ expected.image_embeds[0].numpy() > 0.999
    assert scorer.embed_text("a red circle") @ expected.text_embeds[0].numpy() > 0.9999
    assert scorer is load_scorer() and re.fullmatch("[0-9a-f]{40}", scorer.revision)


def test_the_end_of_a_long_query_counts(disc_embeddings):
    scorer = load_scorer("siglip")
    assert not scorer.fits(FILLER)
    red, blue = (disc_embeddings @ scorer.embed_text(f"{FILLER}A {colour} circle.") for colour in ("red", "blue"))
    assert red[0] - red[1] > blue[0] - blue[1] + 0.01


def test_the_red_car(samples):
    (keyframe,) = temprel.select_video(samples / "videos/intel_cars.mp4", 1, "a red car", fps=0.25)
    assert 15 <= keyframe.time_s <= 19


def rekeyed(weights):
    """Google's SigLIP checkpoint under the names that open_clip's ViT-B-16-SigLIP uses."""
    import torch

    for name in [name for name in weights if ".q_proj." in name]:
        parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        weights[name.replace("q_proj.", "qkv." if name.startswith("vision") else "in_proj_")] = torch.cat(parts)
    for kind in ("weight", "bias"):
        query, key, value = weights.pop(f"vision_model.head.attention.in_proj_{kind}").chunk(3)
        weights[f"vision_model.head.q.{kind}"] = query.clone()
        weights[f"vision_model.head.kv.{kind}"] = torch.cat([key, value])
    weights["visual.trunk.pos_embed"] = weights.pop("vision_model.embeddings.position_embedding.weight")[None]
    weights |= {name: weights[name].reshape(()) for name in ("logit_scale", "logit_bias")}
    both = {"self_attn": "attn"}
    vision = {"vision_model": "visual.trunk", "embeddings.patch_embedding": "patch_embed.proj", "layer_norm": "norm"}
    vision |= {"encoder.layers": "blocks", "post_layernorm": "norm", "layernorm": "norm", "head": "attn_pool"}
    vision |= {"attention.out_proj": "proj", "out_proj": "proj", "probe": "latent"}
    text = {"text_model": "text", "embeddings.position_embedding.weight": "positional_embedding", "embeddings.": ""}
    text |= {"encoder.layers": "transformer.resblocks", "final_layer_norm": "ln_final", "layer_norm": "ln_"}
    text |= {"fc1": "c_fc", "fc2": "c_proj", "head": "text_projection"}
    renamed = {}
    for name, tensor in weights.items():
        for old, new in (both | (vision if name.startswith("vision") else text)).items():
            name = name.replace(old, new)
        renamed[name] = tensor
    return renamed


def test_open_clip_agrees_with_transformers_on_the_same_weights(tmp_path, disc_embeddings):
    import open_clip
    from safetensors.torch import load_file, save_file

    snapshot = hub_weights(SIGLIP).config.parent
    load_scorer("siglip").fits("this fetches the tokenizer")
    for file in snapshot.iterdir():
        if "token" in file.name or file.name in ("spiece.model", "config.json"):
            shutil.copy(file, tmp_path)
    save_file(rekeyed(load_file(snapshot / "model.safetensors")), tmp_path / "open_clip_model.safetensors")
    preprocessing = {"mean": [0.5] * 3, "std": [0.5] * 3, "interpolation": "bicubic", "resize_mode": "squash"}
    config = {"model_cfg": open_clip.get_model_config("ViT-B-16-SigLIP"), "preprocess_cfg": preprocessing}
    (tmp_path / "open_clip_config.json").write_text(json.dumps(config))
    scorer = load_scorer(tmp_path)
    assert type(scorer).__name__ == "OpenClipEncoder"
    assert np.vecdot(scorer.embed_images(DISCS), disc_embeddings).min() > 0.999
    for query in ("a red circle", f"{FILLER}A red circle."):
        assert scorer.embed_text(query) @ load_scorer("siglip").embed_text(query) > 0.999

    (tmp_path / "open_clip_model.safetensors").unlink()
    with pytest.raises(TempRelError, match="cannot be loaded"):
        load_scorer(tmp_path).embed_text("no weights")


def test_open_clip_names_are_checked():
    with pytest.raises(TempRelError, match="Did you mean 'laion2b_s34b_b79k'"):
        load_scorer("open_clip:ViT-B-32/laion2b_s34b_b79")
    with pytest.raises(TempRelError, match="no pretrained model"):
        load_scorer("open_clip:ViT-Z/openai")


def test_clip_agrees_with_its_forward_pass(tmp_path):
    model, processor = save_tiny(tmp_path, "clip")
    expected = model(**processor(text=["a b c"], images=DISCS, return_tensors="pt"))
    scorer = load_scorer(tmp_path)
    assert np.vecdot(scorer.embed_images(DISCS), expected.image_embeds.numpy()).min() > 0.999
    assert scorer.embed_text("a b c") @ expected.text_embeds[0].numpy() > 0.9999
    assert scorer.embed_text("a " * 40 + "b") @ scorer.embed_text("a " * 40 + "c") < 0.9999
    assert scorer.name == tmp_path.name


def test_blip_gives_its_match_probability(tmp_path):
    model, processor = save_tiny(tmp_path / "blip", "blip")
    expected = model(**processor(text=["a b c"] * 2, images=DISCS, return_tensors="pt")).itm_score.softmax(1)[:, 1]
    scorer = load_scorer(tmp_path / "blip")
    scores = scorer.score_prepared(map(scorer.prepare, DISCS), "a b c")
    assert scores == pytest.approx(expected.numpy(), abs=1e-5 if scorer.precision == "float32" else 1e-2)
    assert abs(expected[0] - expected[1]) > 1e-4

    video = Clip().write(tmp_path / "clip.mp4")
    one, other = (measure_video(video, fps=1, query="a " * 40 + end, scorer=scorer) for end in "bc")
    assert one.embeddings is None and not np.array_equal(one.relevance, other.relevance)
    with pytest.raises(TempRelError, match="reads embeddings"):
        temprel.select_video(video, query="a", selector="mmr", scorer=scorer)


@pytest.mark.parametrize(("kind", "back_end"), [("clip", TransformersDualEncoder), ("blip", BlipMatcher)])
def test_bfloat16_gives_nearly_the_same_scores_under_its_own_key(tmp_path, monkeypatch, kind, back_end):
    save_tiny(tmp_path / kind, kind)
    video, curves = Clip().write(tmp_path / "clip.mp4"), []
    for precision in ("float32", "bfloat16"):
        monkeypatch.setattr(hardware, "best_hardware", lambda chosen=precision: hardware.Hardware("cpu", chosen, 3))
        scorer = back_end(folder_weights(tmp_path / kind))
        curves.append(measure_video(video, (), fps=1, query="a b", scorer=scorer).relevance)
    assert 0 < np.abs(curves[0] - curves[1]).max() < 0.02


def test_an_incomplete_folder_is_refused_and_new_weights_get_a_new_revision(tmp_path):
    from safetensors.torch import load_file, save_file

    save_tiny(tmp_path, "clip")
    before = load_scorer(tmp_path).revision
    (tmp_path / "tokenizer.json").rename(tmp_path / "aside")
    with pytest.raises(TempRelError, match="tokenizer"):
        load_scorer(tmp_path).embed_text("a")
    (tmp_path / "aside").rename(tmp_path / "tokenizer.json")
    weights = load_file(tmp_path / "model.safetensors")
    save_file({name: w.clone() for name, w in weights.items() if "visual_" not in name}, tmp_path / "model.safetensors")
    assert load_scorer(tmp_path).revision != before
    with pytest.raises(TempRelError, match="lacks 1 weights"):
        load_scorer(tmp_path).embed_images(DISCS)


def test_siglip_2_reads_a_query_in_any_letter_case():
    scorer = load_scorer("google/siglip2-base-patch16-224")
    assert np.array_equal(scorer.embed_text("A Red Circle"), scorer.embed_text("a red circle"))
    red, blue = scorer.embed_images(DISCS) @ scorer.embed_text("A Red Circle")
    assert red > blue + 0.02


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_device_out_of_memory_gets_smaller_batches(tmp_path, device):
    import torch

    save_tiny(tmp_path, "clip")
    scorer, sizes = TransformersDualEncoder(folder_weights(tmp_path)), []
    expected = scorer.embed_images(DISCS * 9)
    error = torch.OutOfMemoryError("CUDA") if device == "cuda" else RuntimeError("MPS backend out of memory")

    def allocate(_layer, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > room:
            raise error

    scorer._model.vision_model.embeddings.register_forward_pre_hook(allocate)
    room = 3
    assert np.vecdot(scorer.embed_images(DISCS * 9), expected).min() > 0.999
    assert sizes[-9:] == [2] * 9 and sum(size <= room for size in sizes) == 9
    room = 0
    with pytest.raises(TempRelError, match="even with one frame"):
        scorer.embed_images(DISCS)
