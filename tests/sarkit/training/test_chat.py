"""Other people's models: each chat template that TRL ships, on a tiny random model."""

import datetime as dt
import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from reward import InputError, write_report
from sarkit.datasets.generator import generate_cases
from sarkit.training import chat
from sarkit.training.data import grpo_rows, load_tokenizer, prompt_for, prompt_ids, sft_rows
from sarkit.training.drafting import export_merged, load_run
from sarkit.training.profiles import profile_settings
from sarkit.training.runs import Run

pytestmark = pytest.mark.stack
SHIPPED = Path(find_spec("trl").origin).parent / "chat_templates" if find_spec("trl") else Path("no-trl")
TEMPLATES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(SHIPPED.glob("*.jinja"))}
ONLY_PARTS = ("idefics3", "llava_next", "smolvlm")  # these read a message as a list of images and texts
USABLE = [name for name in TEMPLATES if not name.startswith(ONLY_PARTS)]
ENDINGS = {
    "qwen3": "<|im_start|>assistant\n<think>\n\n</think>\n\n",
    "qwen3_5_think": "<|im_start|>assistant\n<think>\n\n</think>\n\n",
    "nemotron_3_nano": "<|im_start|>assistant\n<think></think>",
    "glm4moe": "/nothink<|assistant|>\n<think></think>",
    "deepseek_r1_distill": "<｜Assistant｜><think>\n\n</think>\n\n",
    "gptoss": "<|start|>assistant<|channel|>final<|message|>",
    "gemma": "<end_of_turn>\n<start_of_turn>model\n",
    "llama3_2": "<|start_header_id|>assistant<|end_header_id|>\n\n",
}
SETTINGS = profile_settings(
    "smoke", task="draft", sft_steps=1, sft_batch_size=1, num_generations=2, max_completion_tokens=2
)
(CASE,) = generate_cases(1)
PROMPT = prompt_for(CASE, SETTINGS)


@pytest.fixture
def with_template(tiny_model):
    from transformers import AutoTokenizer

    def load(template):
        tokenizer = AutoTokenizer.from_pretrained(tiny_model, bos_token="<|endoftext|>")
        tokenizer.chat_template = template
        return tokenizer

    return load


@pytest.fixture(scope="module")
def model(tiny_model):
    from unsloth import FastLanguageModel

    base, _ = FastLanguageModel.from_pretrained(str(tiny_model), **SETTINGS.model_args())
    return FastLanguageModel.get_peft_model(base, **SETTINGS.lora_args())


def shown(tokenizer, **options):
    return tokenizer.apply_chat_template(PROMPT, add_generation_prompt=True, tokenize=False, **options)


@pytest.mark.parametrize("name", USABLE)
def test_a_prompt_holds_the_task_and_no_date_and_leaves_no_reasoning_open(with_template, name):
    tokenizer = chat.fitted(with_template(TEMPLATES[name]))
    text, once = shown(tokenizer), tokenizer.chat_template
    assert all(text.count(message["content"].strip()) == 1 for message in PROMPT)
    assert text.count("<think>") == text.count("</think>")
    assert (
        text == shown(tokenizer, enable_thinking=False) == shown(tokenizer, strftime_now=dt.date(2031, 1, 2).strftime)
    )
    assert chat.fitted(tokenizer).chat_template == once  # so an exported model can be trained further


@pytest.mark.parametrize(("name", "ending"), ENDINGS.items())
def test_lessons_drafts_and_trls_rollouts_share_a_prompt(with_template, model, tmp_path, name, ending):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    tokenizer = chat.fitted(with_template(TEMPLATES[name]))
    drafted = prompt_ids(tokenizer, PROMPT)
    assert tokenizer.decode(drafted).endswith(ending)
    taught = sft_rows([CASE], SETTINGS.model_copy(update={"teacher": "careful"}), tokenizer)[0]
    assert taught["completion_mask"].index(1) == len(drafted)
    assert tokenizer.decode(taught["input_ids"]) == tokenizer.decode(drafted) + write_report(CASE) + tokenizer.eos_token

    rows, args = Dataset.from_list(grpo_rows([CASE], SETTINGS)), GRPOConfig(str(tmp_path), **SETTINGS.grpo_args())
    trainer = GRPOTrainer(model, [lambda **_: [0.0, 1.0]], args, rows, processing_class=tokenizer)
    model.train()
    assert trainer._generate_and_score_completions([rows[0]] * 2)["prompt_ids"].tolist() == [drafted] * 2


@pytest.mark.parametrize("name", ["qwen2_5", "qwen3_instruct_2507", "llama3_1", "gemma3", "phi3"])
def test_a_template_that_needs_nothing_is_kept(with_template, name):
    assert chat.fitted(with_template(TEMPLATES[name])).chat_template == TEMPLATES[name]


def test_the_default_models_template_is_kept(tiny_model):
    from transformers import AutoTokenizer

    name = profile_settings("cpu").model_name
    assert load_tokenizer(name).chat_template == AutoTokenizer.from_pretrained(name).chat_template


def test_the_default_of_several_templates_is_used(with_template):
    several = {"default": TEMPLATES["qwen3"], "tool_use": TEMPLATES["llama3"]}
    assert shown(chat.fitted(with_template(several))).endswith(ENDINGS["qwen3"])


@pytest.mark.parametrize("name", ONLY_PARTS)
def test_a_template_for_images_is_refused(with_template, name):
    with pytest.raises(InputError, match="takes no plain text; choose a text model"):
        chat.fitted(with_template(TEMPLATES[name]))


def test_a_base_model_is_refused_before_a_run_begins(run_cells, tiny_model, tiny_run, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base", ignore=shutil.ignore_patterns("*.jinja"))
    with pytest.raises(InputError, match=r"base has no chat template.*instruction-tuned"):
        run_cells("03_grpo", tmp_path, tiny_run | {"model_name": base})
    assert not (tmp_path / "runs").exists()


def write_gemma_with_eyes(tokenizer, folder):
    """As Gemma 3 is at 4B and up: a vision tower, and a processor around the tokenizer."""
    import transformers as t

    images = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
    tokenizer = t.AutoTokenizer.from_pretrained(tokenizer, extra_special_tokens=images, bos_token="<bos>")
    tokenizer.chat_template = None
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    ends = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("bos", "eos", "pad")}
    config = t.Gemma3Config(
        text_config=sizes | ends | {"vocab_size": len(tokenizer), "num_key_value_heads": 1, "head_dim": 16},
        vision_config=sizes | {"image_size": 28, "patch_size": 14},
        mm_tokens_per_image=1,
        **{f"{name}_index": tokenizer.convert_tokens_to_ids(token) for name, token in images.items()},
    )
    t.Gemma3ForConditionalGeneration(config).save_pretrained(folder)
    processor = t.Gemma3Processor(t.Gemma3ImageProcessor(), tokenizer, chat_template=TEMPLATES["gemma"])
    processor.save_pretrained(folder)
    return folder


def test_a_model_with_a_processor_trains_and_keeps_its_prompt(
    run_cells, tiny_model, tiny_run, tmp_path
):  # unsloth 3267
    gemma = write_gemma_with_eyes(tiny_model, tmp_path / "gemma3")
    assert "The reloaded adapter differs" in run_cells("03_grpo", tmp_path, tiny_run | {"model_name": gemma})
    run = Run(tmp_path / "runs" / "latest")
    wanted = shown(load_tokenizer(str(gemma)))
    assert wanted.endswith(ENDINGS["gemma"]) and shown(load_run(run)[1]) == wanted
    export_merged(run, tmp_path / "merged")
    assert (tmp_path / "merged" / "chat_template.jinja").read_text(encoding="utf-8").startswith(chat.NO_SYSTEM)


def test_a_stored_run_keeps_the_template_that_it_learnt(model, with_template, tmp_path):
    model.save_pretrained(tmp_path / "adapter")
    with_template(TEMPLATES["qwen3"]).save_pretrained(tmp_path / "adapter")
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "settings": SETTINGS.model_dump(), "finished": True}))
    assert shown(load_run(Run(tmp_path))[1]).endswith("<|im_start|>assistant\n")
