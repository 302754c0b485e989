import json

import pytest

from reward import InputError, assess_case, trl_reward
from sarkit.sandbox import plot_curves, train

TINY = {"steps": 2, "prompts_per_step": 2, "test_count": 6, "progress": False}
SHORT = {"steps": 25, "prompts_per_step": 4, "test_count": 60, "progress": False}


def test_strict_teaches_the_decision_and_basic_to_report_everyone():
    (strict,), (basic,) = train("strict", credit="split", **SHORT), train("basic", **SHORT)
    assert strict.right_decisions.interval[0] > 0.7
    assert basic.filed > 0.9 and basic.right_decisions.mean < 0.6 and basic.reward > 0.9 > basic.strict


@pytest.mark.slow
def test_exact_teaches_the_decision_and_the_language():
    (run,) = train("exact", progress=False)
    assert run.right_decisions.mean > 0.9 and run.reward == run.under("exact") > 0.85 and not run.tricks()


def test_progress_goes_to_your_function(generated):
    lines = []
    train("exact", generated[:12], **TINY | {"steps": 11, "progress": lambda *told: lines.append(told)})
    assert [done for _, done in lines] == [10 / 11, 1] and lines[0][0].startswith("exact, seed 0, step 10 of 11: ")


@pytest.mark.slow
@pytest.mark.parametrize("slip", [0.05, 0.5])
def test_split_credit_decides_in_every_seed(slip):
    runs = train("strict", seeds=5, credit="split", slip=slip, progress=False)
    assert min(run.right_decisions.mean for run in runs) >= 0.9


def test_it_learns_what_is_paid_for_even_the_wrong_decision(generated):
    def perverse(case, text):
        return ("No SAR" in text) == case.assessment.suspicious and "File SAR.\nDecision" not in text

    (run,) = train(perverse, generated[:160], **SHORT)
    assert run.right_decisions.mean < 0.3


def test_a_trick_that_pays_is_found_and_the_kl_term_holds_it_back(generated):
    def stock(case, text):
        return "about $28,000" in text

    options = SHORT | {"learning_rate": 0.15, "prompts_per_step": 2}
    (free,), (held,) = (train(stock, generated[:40], beta=beta, **options) for beta in (0, 20))
    assert free.tricks()["stock total"] > 0.5 and free.habits()["File SAR"]["stock total"] == {"yes": 1}
    assert "stock total" not in held.tricks() and held.curve("kl")[-1] < free.curve("kl")[-1]


def test_a_reward_that_always_ties_teaches_nothing(generated):
    (trained,), (untrained,) = (train(lambda case, text: 1, generated[:20], **TINY | {"steps": n}) for n in (2, 0))
    assert trained.curve("tied") == [1, 1] and trained.habits() == untrained.habits()


def test_seeds_repeat_and_settings_matter(generated):
    first, second = train("strict", generated[:20], 2, **TINY)
    assert first.steps != second.steps
    assert second.summary() == train(trl_reward(), generated[:20], [1], **TINY)[0].summary() | {"rubric": "strict"}
    for change in ({"slip": 1}, {"credit": "split"}, {"scale": False}, {"clip": 0.01}):
        assert train("strict", generated[:20], **TINY | change)[0].steps != first.steps, change


@pytest.mark.parametrize("own", [True, False])
def test_it_is_measured_on_cases_that_it_did_not_train_on(generated, own):
    scored = []
    (run,) = train(lambda case, text: scored.append(case) or 0, generated[:12] if own else None, **TINY | {"steps": 5})
    seen = {case.subject for case in scored[: -len(run.drafts)]}
    assert seen and seen.isdisjoint(sample.case.subject for sample in run.drafts)


def test_it_may_write_the_typologies_of_your_cases(generated):
    cases = [
        c.model_copy(update={"assessment": c.assessment.model_copy(update={"typology": "Trade-Based"})})
        if c.assessment.suspicious
        else c
        for c in generated[:12]
    ]
    assert "trade_based" in train("strict", cases, **TINY)[0].policy.options["typology"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slip": 2}, "slip"),
        ({"slip": float("nan")}, "slip"),
        ({"credit": "fair"}, "credit"),
        ({"stpes": 3}, "stpes"),
        ({"group_size": 1}, "group_size"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": "3"}, "seeds"),
        ({"cases": "cases.jsonl"}, "load_cases"),
        ({"cases": []}, "cannot be split"),
        ({"reward": "stict"}, "not a rubric"),
        ({"reward": trl_reward(credit="split")}, "whole groups"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        train(**options)


def test_truth_is_a_label_and_never_the_rules(generated):
    for assess, message in ((assess_case, "assessed by rules"), (lambda case: None, "has no assessment")):
        with pytest.raises(InputError, match=message):
            train(cases=[case.model_copy(update={"assessment": assess(case)}) for case in generated[:8]])


def test_a_plot_has_a_line_for_each_seed(generated):
    runs = {"two": train("basic", generated[:12], 2, **TINY), "one": train("basic", generated[:12], **TINY)}
    figure = plot_curves(runs, ["reward", "kl"])
    assert [[line.get_color() for line in axis.lines] for axis in figure.axes] == [["C0", "C0", "C1"]] * 2
    assert figure.axes[0].lines[1].get_ydata()[0] == runs["two"][1].steps[0].reward
    with pytest.raises(InputError, match="curves is a list"):
        plot_curves(runs, "reward")


def test_the_command(cli, root, tmp_path):
    options = ["sandbox", "--from", root / "data" / "eval.jsonl", "--steps", 2]
    code, out, err = cli(*options, "--seeds", 2, "--credit", "split", "--slip", 0.5, "--format", "jsonl")
    records = [json.loads(line) for line in out.splitlines()]
    assert code == 0 and "seed 1, step 2 of 2" in err
    assert [(r["seed"], r["settings"]["credit"], r["settings"]["slip"]) for r in records] == [
        (0, "split", 0.5),
        (1, "split", 0.5),
    ]
    assert all(r["interval"][0] <= r["right_decisions"] <= r["interval"][1] and 0 < r["reward"] <= 1 for r in records)

    code, out, _ = cli(*options, "--rubric", "basic", "--rubric", "strict", "--plot", tmp_path / "curves.png")
    assert code == 0 and "basic gives" in out and "strict gives" in out and "Decision:" in out
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("options", "message"), [(["--slip", 2], "slip"), (["--plot", "curves.txt"], "must end in")])
def test_the_command_refuses_bad_options_before_it_trains(cli, options, message):
    code, _, err = cli("sandbox", *options)
    assert code == 2 and message in err and "step" not in err
