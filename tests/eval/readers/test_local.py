"""The real SmolVLM2, on two frames in all, since each takes seconds on a processor; and tiny models of other kinds."""

import pytest
from PIL import Image

from temprel.errors import TempRelError
from temprel.eval.readers.answer import answer
from temprel.eval.readers.judge import judge
from temprel.eval.readers.local import LocalModel, _load
from temprel.eval.readers.replies import read_choice
from tests.eval.readers.tiny_models import WORDS, save_tiny_model

pytestmark = pytest.mark.models


def test_the_real_model_answers_from_the_frame(items):
    board = answer(items, "topk", 1, limit=1, max_tokens=6)
    assert board.row("topk", 1).metrics["accuracy"].mean == 1
    assert len(board.provenance.reader["revision"]) == 40


def test_the_real_model_describes_each_selectors_own_frame_and_judges(items):
    board = judge(items, ["topk", "uniform:centered=false"], 1, limit=1, runs=1, max_tokens=16)
    of_red, of_blue = board.comparisons[0].descriptions.values()
    assert of_red and of_blue and of_red != of_blue
    assert len(board.comparisons[0].ballots[board.judges[0]]) == 1


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(TempRelError, match=r"no config\.json"):
        LocalModel(tmp_path)


def scripted(folder, words, monkeypatch):
    """A model that is made to say these words, and the token ids of each prompt that it gets."""
    backend, prompts = LocalModel(folder), []
    _, model = _load(backend._weights)
    generate = model.generate

    def steered(**inputs):
        prompts.append(inputs["input_ids"][0].tolist())
        return generate(**inputs, prefix_allowed_tokens_fn=lambda _, ids: [script[len(ids) - len(prompts[-1])]])

    script = [WORDS.index(word) for word in [*words.split(), "<eos>"]]
    monkeypatch.setattr(model, "generate", steered)
    return backend, prompts


@pytest.mark.parametrize(("family", "tokens"), [("internvl", 4), ("llava_onevision", 17)])
def test_each_frame_costs_the_tokens_of_one_tile_at_any_k(tmp_path, monkeypatch, family, tokens):
    backend, prompts = scripted(save_tiny_model(tmp_path, family), "B", monkeypatch)
    for k in range(4):
        assert backend.reply([(0, Image.new("RGB", (192, 108)))] * k, "?", 4).text == "B"
    assert [prompt.count(WORDS.index("<image>")) for prompt in prompts] == [0, tokens, 2 * tokens, 3 * tokens]


@pytest.mark.parametrize(("prompt_end", "words"), [("<think>\n", "A A </think> B"), ("", "<think> A </think> B")])
def test_a_thought_is_passed_over_and_one_that_is_cut_off_stops_the_run(tmp_path, monkeypatch, prompt_end, words):
    backend, _ = scripted(save_tiny_model(tmp_path, "internvl", prompt_end), words, monkeypatch)
    assert read_choice(backend.reply([], "?", 8).text, ["x", "y"]) == "B"
    with pytest.raises(TempRelError, match="--max-tokens"):
        backend.reply([], "?", 2)


@pytest.mark.parametrize(("step", "remedy"), [("to", "smaller model"), ("generate", "--max-side")])
def test_a_gpu_out_of_memory_gets_a_remedy(tmp_path, monkeypatch, step, remedy):
    import torch
    import transformers

    def fail(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    backend = LocalModel(save_tiny_model(tmp_path, "internvl"))
    monkeypatch.setattr(transformers.InternVLForConditionalGeneration, step, fail)
    with pytest.raises(TempRelError, match=remedy):
        backend.reply([], "?", 2)
