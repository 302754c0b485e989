import pytest

from reward import aml_reward
from reward.text import answer, visible

GPT_OSS_FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
# What opens the reasoning, what stands between it and the answer, and what follows the answer
LAYOUTS = [
    ("<think>", "</think>", "<|im_end|>\n<|endoftext|><|endoftext|>"),
    (" \n<THINK>", "</THINK>\n<answer>", "</answer><|vision_pad|>"),
    ("<think></think>\n<reasoning>", "</reasoning>", "<|eot_id|><|finetune_right_pad_id|>"),
    ("<start_working_out>", "<end_working_out><SOLUTION>", "</SOLUTION><|reserved_special_token_250|>"),
    ("[THINK]", "[/THINK]", "</s><pad>[PAD]<unk>"),
    ("<thought>", "</thought>", "[|endofturn|]"),
    ("◁think▷", "◁/think▷", "<|im_end|>"),
    ("<seed:think>", "</seed:think>", "<seed:eos>"),
    ("<think>", "</think>", "<｜end▁of▁sentence｜><｜▁pad▁｜>"),
    ("<|begin_of_thought|>", "<|end_of_thought|> <|begin_of_solution|>", "<|end_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|><|END_OF_TURN_TOKEN|>"),
    ("<|channel>thought", "<channel|>", "<turn|><end_of_turn><eos>"),
    ("<|channel|>analysis<|message|>", GPT_OSS_FINAL, "<|return|>"),
    ("analysis", "assistantfinal", ""),
]


@pytest.mark.parametrize(("opens", "closes", "ends"), LAYOUTS)
def test_reasoning_wrappers_and_end_tokens_change_nothing(cafe, good, opens, closes, ends):
    before = f"{opens}Is it $31,000 [T999]?\nNo.\n{closes}"
    text = answer(before + good + ends)
    assert text.strip() == good.strip()
    assert text.split("\n").index("Decision: File SAR") == before.count("\n")
    assert aml_reward(cafe, cafe.assessment, before + good + ends).total == 1


@pytest.mark.parametrize(("opens", "closes", "ends"), LAYOUTS)
def test_nothing_hides_behind_a_tag_elsewhere(opens, closes, ends):
    assert answer(f"Hm{closes}Truth").strip() == "Truth"  # the template opened it
    for text in (
        f"Lie<think>Lie{closes}Truth",
        f"Truth{opens}Lie",
        f"Truth<think>Lie{closes}{ends}",
        f"Truth{ends}Lie{ends}",
        f"{opens}Hm{closes}Lie{closes}Truth",
        f"{opens}Hm{closes}Truth{ends}{opens}Lie{closes}",
    ):
        assert [answer(text).count(word) for word in ("Lie", "Truth")] == [text.count("Lie"), 1], text


@pytest.mark.parametrize(
    "text",
    ["Lie<answer>Truth", "Truth<|he is guilty|>", "Truth<!-- Lie -->", "Truth<p hidden>Lie</p>", "analysis of it"],
)
def test_any_other_markup_is_part_of_the_answer(text):
    assert answer(text) == text


def test_reasoning_that_is_cut_off_leaves_no_answer():
    assert answer("<think>Truth\nTruth<|endoftext|>") == "\n"


def test_only_visible_takes_it_that_a_template_opened_the_reasoning():
    text = "Hm\n<think>Hm</think>Hm<end_working_out>Truth"
    assert (visible(text), answer(text)) == ("\nTruth", text)
    assert (answer("\n</think>Truth"), answer("<think>Hm\n</think>Truth")) == ("\nTruth", "\nTruth")
