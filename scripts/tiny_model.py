"""A two-layer Qwen3 with random weights, and a tokenizer made from generated cases. It needs no download."""

from pathlib import Path

from reward import write_report
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.prompts import build_prompt

PAD, START, END = "<|endoftext|>", "<|im_start|>", "<|im_end|>"
# Like Qwen3's, it puts into a finished answer a block that the generation prompt lacks.
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.role == 'assistant' %}<think>\n\n</think>\n\n{% endif %}{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_tiny_model(folder: Path) -> Path:
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM

    cases, pieces = generate_cases(100, rows=8), ByteLevelBPETokenizer()
    texts = [message["content"] for case in cases for message in build_prompt(case)] + [*map(write_report, cases)]
    pieces.train_from_iterator(texts, vocab_size=1024, special_tokens=[PAD, START, END], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token=END, pad_token=PAD)
    tokenizer.chat_template = TEMPLATE
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=64,  # 4-bit weights come in blocks of 64
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=32,
        initializer_range=0.1,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(0)
    Qwen3ForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
