"""What is refused or warned of, checked without torch."""

import json
import os

import pytest

from reward import Assessment, InputError, aml_reward, binary_eval, group_relative_advantage, trl_reward, write_report
from reward.files import parse_case
from sarkit.datasets.generator import generate_cases
from sarkit.files import write_drafts
from sarkit.training import generation, machine
from sarkit.training.data import balanced, grpo_rows, lessons, prompt_for, run_cases, verdict_rows
from sarkit.training.monitor import collapse, warning_signs
from sarkit.training.profiles import PROFILES, choose_settings, notebook_settings, profile_settings
from sarkit.training.runs import WHOLE, Run
from sarkit.training.verdict import FIRST_LINE, VERDICT, variety


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr(machine, "gpu_gigabytes", lambda: 0)
    monkeypatch.setattr(machine, "obstacle", lambda: "NO GPU FOUND.")
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(machine, "bf16_is_faster", lambda: False)
    monkeypatch.setattr(machine, "versions", lambda: {"trl": "any"})


@pytest.mark.parametrize(("memory", "profile"), [(0, "cpu"), (14.7, "t4"), (79, "large-gpu")])
def test_the_profile_follows_the_hardware(monkeypatch, capsys, memory, profile):
    monkeypatch.setattr(machine, "gpu_gigabytes", lambda: memory)
    settings = choose_settings()
    assert (settings.profile, settings.gpu) == (profile, bool(memory))
    assert ("NO GPU" in capsys.readouterr().err) == (not memory)


@pytest.mark.parametrize(
    ("faster", "given", "dtype"),
    [(True, None, "bfloat16"), (False, None, "float32"), (True, "false", "float32"), (False, True, "bfloat16")],
)
def test_a_cpus_precision_follows_the_hardware_unless_given(monkeypatch, faster, given, dtype):
    monkeypatch.setattr(machine, "bf16_is_faster", lambda: faster)
    assert choose_settings(cpu_bf16=given).model_args()["dtype"] == dtype


@pytest.mark.parametrize("profile", PROFILES)
def test_a_batch_is_one_group_of_eight(profile):  # unsloth 4149
    args = profile_settings(profile).grpo_args()
    assert args["per_device_train_batch_size"] == args["num_generations"] == 8


def test_papermills_strings_become_values():
    settings = notebook_settings({"fast_cpu": "false", "learning_rate": "5e-6", "seed": None})
    assert (settings.fast_cpu, settings.learning_rate, settings.seed) == (False, 5e-6, 0)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"grpo_step": 3}, "no parameter 'grpo_step'; did you mean 'grpo_steps'"),
        ({"task": "write"}, "task"),
        ({"grpo_steps": -1}, "grpo_steps"),
        ({"profile": "t4"}, "needs a GPU"),
        ({"profile": "gpu"}, "no profile 'gpu'"),
        ({"use_vllm": True}, "need a GPU"),
    ],
)
def test_a_bad_parameter_is_refused(given, message):
    cell = "# Parameters\n" + "".join(f"{name} = {value!r}\n" for name, value in given.items())
    with pytest.raises(InputError, match=message):
        notebook_settings({"In": [cell], **given})


def signs(decision="clear", **metrics):
    steps = [{"step": step, "loss": 0.0, "reward": 0.5, **metrics} for step in range(1, 5)]
    samples = [
        {"step": 4, "wanted": wanted, "decision": said} for wanted, said in (("file", "file"), ("clear", decision))
    ]
    return [kind for kind, _ in warning_signs(steps, samples)]


def test_warnings():  # trl 3857, 3452; ms-swift 4950
    assert signs() == []  # a loss of 0 is no fault
    assert signs(frac_reward_zero_std=1) == ["tied"]
    assert signs(**{"completions/clipped_ratio": 1}) == ["clipped"]
    assert signs(decision="file") == ["clear"]
    assert signs(frac_reward_zero_std=1, **{"rewards/score": 0.98}) == []  # they tie because they are right
    assert not list(warning_signs([{"reward": 0.5, "completions/clipped_ratio": 1}], [], whole_drafts=False))


@pytest.mark.parametrize(
    ("pairs", "word"),
    [([(1, 1), (0, 1)], "reports"), ([(1, 0), (0, 0)], "clears"), ([(1, 0), (0, 1)], ""), ([(1, 1), (1, 1)], "")],
)
def test_held_out_drafts_that_all_decide_alike_are_warned_of(pairs, word):
    warning = collapse(binary_eval(pairs))
    assert word in warning and bool(warning) == bool(word)


def test_drafts_that_state_no_decision_are_not_called_reports():
    two_filings = binary_eval([(True, True), (False, True)])
    assert collapse(two_filings, 30) == "WARNING: 30 of 32 held-out drafts state no decision."
    assert "reports every held-out customer that it decides on" in collapse(two_filings, 1)


def test_each_stage_has_its_own_order_with_the_labels_spread_evenly(generated):
    order = balanced(generated, 0, "sft")
    assert sorted(order, key=generated.index) == generated and order != balanced(generated, 0, "grpo")
    assert [case.assessment.suspicious for case in order] == [True, False] * 250
    rare = [case for index, case in enumerate(order) if index % 2 or index < 50]
    labels = [case.assessment.suspicious for case in balanced(rare, 0, "sft")]
    assert {sum(labels[at : at + 11]) for at in range(0, len(labels), 11)} == {1}


def test_twins_come_together(generated):
    order = balanced(generated[:100], 0, "verdict")
    assert [case.subject.account for case in order[::2]] == [case.subject.account for case in order[1::2]]


@pytest.mark.parametrize("name", PROFILES)
def test_the_verdict_is_learnt_by_reward_where_the_task_and_the_rubric_have_one(name):
    usual, draft, basic = (profile_settings(name, **given) for given in ({}, {"task": "draft"}, {"rubric": "basic"}))
    assert (usual.task, usual.credit, usual.decision_steps, usual.even_odds) == ("triage", "plain", 0, True)
    assert usual.rubric == "exact" and not profile_settings(name, start_from="a").even_odds
    assert usual.verdict_steps > draft.verdict_steps == basic.verdict_steps == 0 and basic.credit == "plain"
    assert not profile_settings(name, decision_steps=3).even_odds and not draft.even_odds


@pytest.mark.parametrize(
    ("text", "suspicious", "normal"),
    [("Decision: File SAR", 1, 0), ("Decision: No SAR", 0, 1), ("Who: Copper Ket", 0, 0), ("Decision: Maybe", 0, 0)],
)
def test_a_short_rollout_is_paid_only_for_stating_the_right_verdict(cafe, text, suspicious, normal):
    paid = [aml_reward(cafe, label, text, VERDICT).total for label in (cafe.assessment, Assessment(typology=None))]
    assert paid == [suspicious, normal]


def test_a_first_line_is_right_only_with_its_typology(cafe):
    lines = ["File SAR. Suspected structuring", "File SAR. Suspected layering", "No SAR. Suspected structuring"]
    paid = [aml_reward(cafe, cafe.assessment, f"Decision: {line}", FIRST_LINE).total for line in [*lines, "No SAR"]]
    assert paid == pytest.approx([1, 0, 0, 0])


def test_the_teacher_is_careless_careful_or_a_file(generated, tmp_path):
    def taught(teacher):
        return lessons(generated[:20], profile_settings("smoke", teacher=teacher))

    assert all(text == write_report(case) for case, _, text in taught("careful"))
    assert sum(text == write_report(case) for case, _, text in taught("careless")) < 3
    write_drafts(tmp_path / "own.jsonl", generated[:2], ["one", "two"])
    assert {text for _, _, text in taught(str(tmp_path / "own.jsonl"))} == {"one", "two"}
    write_drafts(tmp_path / "own.jsonl", generated[30:31], ["one"])
    for teacher, message in (str(tmp_path / "own.jsonl"), "not a training case"), ("carless", "careless, careful or"):
        with pytest.raises(InputError, match=message):
            taught(teacher)


def test_a_run_of_the_second_release_keeps_its_prompt(cafe, tmp_path):
    old = {"format": 1, "prompt": 2, "settings": {"profile": "cpu", "gpu": False, "other_rows": 1}, "finished": True}
    (tmp_path / "run.json").write_text(json.dumps(old))
    run = Run(tmp_path)
    assert run.settings.teacher == "careful"
    assert run.prompt(cafe, "draft")[1]["content"].splitlines()[1:] == [
        "Evidence, $28,750 in, Feb 9 to Feb 12, 2026:",
        "[T002] Feb 9: $9,400 cash in | Mill Road branch",
        "[T003] Feb 10: $9,750 cash in | Station branch",
        "[T005] Feb 12: $9,600 cash in | Mill Road branch",
        "Other rows, 2026:",
        "[T001] Feb 5: $2,240.75 card from Tillpoint Settlements",
        "And 2 more, $2,212.30 out.",
        "Worksheet: Largest: [T003]. Senders: 1. Payees: 2. Cash just under $10,000: 3. Over it: 0. "
        "Passed on, against the profile's month: 0%.",
        "Finding: structuring.",
    ]


def test_each_possible_first_line_is_paid_the_same_sum_however_rare_it_is(generated):
    usual, rare = "Decision: File SAR. Suspected layering.\n", "Decision: File SAR. Suspected money mule"
    impossible = ["Decision: File SAR. Suspected fan-in.", "Decision: No SAR. File SAR.", ""]
    texts = [*[usual] * 5, rare, "Decision: No SAR.\nWho: x", *impossible, usual, rare]
    messages = [[{"role": "assistant", "content": text}] for text in texts]
    paid = variety(generated)(completions=messages, case=["first"] * 10 + ["second"] * 2, prompts=None)
    assert paid == pytest.approx([0.2] * 5 + [1, 1, 0, 0, 0] + [0.2, 0.2])


def test_variety_brings_back_an_answer_that_the_model_has_all_but_dropped(generated):
    """On a normal case, where that answer is wrong. Once it is common, it is pushed down again."""
    case = next(case for case in generated if not case.label().suspicious)

    def advantage_of_the_wrong_answer(count):
        texts = ["Decision: File SAR. Suspected structuring."] * count + ["Decision: No SAR."] * (48 - count)
        rewards = [*(trl_reward(rubric, credit="relative") for rubric in (VERDICT, FIRST_LINE)), variety(generated)]
        paid = [sum(parts) for parts in zip(*(reward(texts, [case.to_json()] * 48) for reward in rewards), strict=True)]
        return group_relative_advantage(paid, scale=False)[0]

    assert advantage_of_the_wrong_answer(1) > 0 > advantage_of_the_wrong_answer(4)


def test_whole_drafts_have_their_finding_unless_they_must_teach_the_decision(generated):
    def with_finding(**changes):
        rows = grpo_rows(generated, profile_settings("cpu", grpo_steps=6, **changes))
        return ["\nFinding: " in row["prompt"][1]["content"] for row in rows]

    assert with_finding(verdict_steps=0) == [False, False, True, True, True, True] * 2
    assert with_finding() == with_finding(task="draft") == [True] * 12


@pytest.mark.parametrize(
    ("kind", "first", "last_line"),
    [
        ("mule", "Decision: No SAR.\nWho", "Finding: cleared."),
        ("mule", "Decision: File SAR. Suspected money mule.\nWho", "Finding: mule."),
        ("mule", "Decision: File SAR. Suspected layering.", "Finding: layering."),
        ("structuring", "Decision: File SAR. Suspected structuring.", "Finding: structuring."),
        ("layering", "Decision: File SAR. Suspected structuring.", "Cash over"),  # no cash to rest it on
        ("layering", "Decision: File SAR.\nWho", "Cash over"),
        ("layering", "Decision: File SAR. Suspected  .", "Cash over"),
        ("layering", "Hello", "Cash over"),
        ("layering", "**Decision:** file SAR.  Suspected layering", "Finding: layering."),
        ("layering", "Decision: No SAR. File SAR. Suspected layering.", "Cash over"),
    ],
)
def test_the_models_first_line_becomes_the_finding_whatever_the_label(generated, monkeypatch, kind, first, last_line):
    case, settings = next(c for c in generated if c.label().typology == kind), profile_settings("cpu")
    monkeypatch.setattr(generation, "generate", lambda *_: iter([first, first]))
    labelled, unlabelled = generation.settled(
        None, None, [case, case.model_copy(update={"assessment": None})], settings
    )
    assert labelled == unlabelled and labelled[1]["content"].split("\n")[-1].startswith(last_line)
    assert (labelled == prompt_for(case, settings, "draft")) == (kind in last_line)


def test_a_first_lines_prompt_grows_from_its_last_line_until_it_is_whole(generated):
    settings = profile_settings("cpu", verdict_steps=20, verdict_prompts=2)
    rows = verdict_rows(generated, settings)
    whole = [prompt_for(parse_case(row["case"], "a row"), settings) for row in rows]
    given = [row["prompt"][1]["content"] for row in rows]
    assert all(prompt[1]["content"].endswith(part) for prompt, part in zip(whole, given, strict=True))
    assert not any("\n" in part for part in given[:22]) and 1 < given[30].count("\n") < given[-1].count("\n")
    assert rows[0]["prompt"][0]["content"] == "Decision: File SAR. No SAR.\nAnywhere: Suspected TYPOLOGY."
    assert [row["prompt"] for row in rows[-4:]] == whole[-4:]


def test_no_typology_is_long_absent_from_the_first_lines():
    settings = profile_settings("cpu")
    labels = [parse_case(row["case"], "a row").label() for row in verdict_rows(run_cases(settings)[0], settings)]
    for start in range(0, len(labels) - 6, 6):
        assert sum(label.suspicious for label in labels[start : start + 6]) == 3
        assert {label.typology for label in labels[start : start + 12]} == {"structuring", "layering", "mule", None}


def test_lessons_mix_in_findings_and_never_hide_the_evidence(generated):
    def with_finding(cases):
        return [task == "draft" for _, task, _ in lessons(cases, profile_settings("cpu"))]

    assert with_finding(generated[:18]) == [False, False, True, True, True, True] * 3
    case = generate_cases(1, rows=50)[0]
    petty = Assessment(typology="fraud", evidence=[min(case.transactions, key=lambda t: t.amount).id])
    assert with_finding([case.model_copy(update={"assessment": petty})]) == [True]


def test_a_run_of_the_first_release_keeps_its_prompt(cafe, tmp_path):
    old = {"format": 1, "settings": {"profile": "cpu", "gpu": False, "task": "draft"}, "finished": True}
    (tmp_path / "run.json").write_text(json.dumps(old))
    (tmp_path / "samples.jsonl").write_text('{"step": 1}\n')
    run = Run(tmp_path)
    instructions, ledger = (message["content"] for message in run.prompt(cafe, "draft"))
    assert instructions.startswith("Write a SAR with") and ledger.endswith(
        "\nFinding: structuring in T002, T003, T005."
    )
    assert "\n[T002] Feb 9 | $9,400 | cash in | Mill Road branch\n" in ledger and "Worksheet" not in ledger
    assert (run.settings.verdict_steps, run.settings.credit, run.samples[0]["stage"]) == (0, "plain", "grpo")


@pytest.fixture
def start(generated, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda folder=None, first=0, **changes: Run.start(
        profile_settings("cpu", **changes), generated[first:4], generated[4:6], folder
    )


def test_a_run_resumes_only_as_itself(start):
    assert start("run").record == start("run").record
    with pytest.raises(InputError, match="seed was 0 and is now 1"):
        start("run", seed=1)
    with pytest.raises(InputError, match="data_hash was"):
        start("run", first=1)


def test_the_default_folder_is_resumed_or_left_alone(start, tmp_path, capsys):
    first = start()
    assert start().folder == first.folder == (tmp_path / "runs" / "latest").resolve()
    other = start(seed=1)
    assert first.folder != other.folder == (tmp_path / "runs" / "latest").resolve()
    assert "Not resuming" in capsys.readouterr().err
    with pytest.raises(InputError, match="not finished"):
        _ = other.adapter


def test_a_folder_of_other_files_is_not_taken(start, tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="holds other files"):
        start(tmp_path)


def test_a_checkpoint_that_was_cut_short_is_not_used(start):  # unsloth 2451
    run = start("run")
    assert run.last_checkpoint("grpo") is None
    for step in (8, 12, 16):
        (run.folder / "grpo" / f"checkpoint-{step}").mkdir(parents=True)
        if step < 16:
            (run.folder / "grpo" / f"checkpoint-{step}" / WHOLE).touch()
    assert run.last_checkpoint("grpo").name == "checkpoint-12"
