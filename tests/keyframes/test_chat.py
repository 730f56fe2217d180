import base64
import io
import re

import pytest
from PIL import Image

import temprel
from temprel.keyframes.chat import time_label
from tests.media.clips import Clip, index_in


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Clip().write(tmp_path_factory.mktemp("video") / "clip.mp4")


def test_chat_messages_put_a_time_before_each_image(video):
    keyframes = temprel.select_video(video, 2, selector="uniform")
    label, image, other_label, _, question = keyframes.to_message("What moves?")["content"]
    assert [label["text"], other_label["text"]] == ["Frame at 0:01.00:", "Frame at 0:03.00:"]
    assert question == {"type": "text", "text": "What moves?"}
    encoded = image["image_url"]["url"].removeprefix("data:image/jpeg;base64,")
    assert index_in(Image.open(io.BytesIO(base64.b64decode(encoded)))) == 10
    last = keyframes.to_message(style="transformers", max_side=80)["content"][-1]
    assert (last["type"], last["image"].size, index_in(last["image"])) == ("image", (80, 48), 30)
    assert [time_label(59.999), time_label(3725.5)] == ["1:00.00", "1:02:05.50"]


@pytest.mark.models
def test_a_real_processor_takes_the_message(video):
    from transformers import AutoProcessor

    processor = AutoProcessor.from_pretrained("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", do_image_splitting=False)
    message = temprel.select_video(video, 2, selector="uniform").to_message("What moves?", style="transformers")
    inputs = processor.apply_chat_template([message], tokenize=True, return_dict=True, return_tensors="pt")
    assert inputs["pixel_values"].shape[1] == 2
    assert "Frame at 0:03.00" in processor.decode(inputs["input_ids"][0])


def test_the_query_is_asked_even_if_the_selector_ignores_it(video):
    message = temprel.select_video(video, 2, "What colour?", selector="uniform").to_message()
    assert message["content"][-1] == {"type": "text", "text": "What colour?"}


@pytest.mark.models
def test_qwens_processor_takes_the_picks_as_a_video_with_their_true_times(video):
    import transformers as hf

    letters = {letter: number for number, letter in enumerate("<>.0123456789Ġsecond")}
    tokenizer = hf.Qwen2Tokenizer({letter: number for number, letter in enumerate(letters)}, [])
    tokenizer.add_tokens(["<|vision_start|>", "<|vision_end|>", "<|video_pad|>", "<|image_pad|>"], special_tokens=True)
    template = "{% if messages[0].content[0].type == 'video' %}<|vision_start|><|video_pad|><|vision_end|>{% endif %}"
    processor = hf.Qwen3VLProcessor(hf.Qwen2VLImageProcessor(), tokenizer, hf.Qwen3VLVideoProcessor(), template)
    prompt = processor.apply_chat_template([{"role": "user", "content": [{"type": "video"}]}])
    keyframes = temprel.select_video(video, 3, selector=lambda candidates, k: [0, 2, 23], fps=10, start_s=1)
    inputs = processor(text=prompt, **keyframes.to_video(), return_tensors="pt")
    assert re.findall("<([0-9.]+) seconds>", processor.decode(inputs["input_ids"][0])) == ["1.0", "1.2", "3.3"]
    assert inputs["video_grid_thw"][0, 0] == 3
    assert [index_in(frame) for frame in keyframes.to_video()["videos"][0]] == [10, 10, 12, 12, 33, 33]
