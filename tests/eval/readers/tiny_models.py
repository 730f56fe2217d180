"""transformers' own InternVL and LLaVA-OneVision classes, with a few random weights and a dozen words."""

WORDS = ["<unk>", "<eos>", "<img>", "</img>", "<image>", "<video>", "<think>", "</think>", "A", "B", "reply"]
TEMPLATE = (
    "{% for part in messages[0].content %}{{ '<image>' if part.type == 'image' else part.text }} {% endfor %}reply "
)


def save_tiny_model(folder, family, prompt_end=""):
    import tokenizers
    import transformers as hf

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    roles = ["start_image", "end_image", "context_image", "video", "thought", "thought_end"]
    named = {f"{role}_token": word for role, word in zip(roles, WORDS[2:], strict=False)}
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<eos>", extra_special_tokens=named)
    shared = {"tokenizer": tokenizer, "chat_template": TEMPLATE + prompt_end}
    layers = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = {"model_type": "qwen2", "vocab_size": len(WORDS), "num_key_value_heads": 2, **layers}
    vision, size = {"image_size": 32, "patch_size": 8, **layers}, {"height": 32, "width": 32}
    if family == "internvl":
        images, videos = hf.GotOcr2ImageProcessor(size=size), hf.InternVLVideoProcessor()
        processor = hf.InternVLProcessor(images, video_processor=videos, image_seq_length=4, **shared)
        config = hf.InternVLConfig(vision_config=vision, text_config=text, image_token_id=4, image_seq_length=4)
    else:
        grids = {"image_grid_pinpoints": [[32, 32], [64, 96]]}
        images, videos = hf.LlavaOnevisionImageProcessor(size=size, **grids), hf.LlavaOnevisionVideoProcessor()
        processor = hf.LlavaOnevisionProcessor(images, video_processor=videos, num_image_tokens=16, **shared)
        vision |= {"model_type": "siglip_vision_model"}
        config = hf.LlavaOnevisionConfig(vision_config=vision, text_config=text, image_token_index=4, **grids)
    model = hf.AutoModelForImageTextToText.from_config(config)
    model.generation_config.eos_token_id = WORDS.index("<eos>")
    processor.save_pretrained(folder)
    model.save_pretrained(folder)
    return folder
