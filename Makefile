# Every target sets up what it needs in .venv. Notebook parameters go in ARGS: make run ARGS="-p task triage"
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
PAPERMILL := $(BIN)/papermill --kernel python3 --log-output --no-progress-bar
SYNC := $(BIN)/jupytext --sync --quiet notebooks/*.py
KEEP := $(BIN)/python scripts/keep_outputs.py
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: demo run experiment test test-fast lint lab setup data notebooks outputs gpu-check bench bench-accuracy bench-import bench-train

run: .venv/stack notebooks  ## the set-up, reward and GRPO notebooks, headless
	mkdir -p runs/notebooks
	$(PAPERMILL) notebooks/01_setup.ipynb runs/notebooks/01_setup.ipynb $(ARGS)
	$(PAPERMILL) notebooks/02_reward.ipynb runs/notebooks/02_reward.ipynb
	$(PAPERMILL) notebooks/03_grpo.ipynb runs/notebooks/03_grpo.ipynb $(ARGS)
	$(KEEP) --stamp $(addprefix runs/notebooks/,01_setup.ipynb 02_reward.ipynb 03_grpo.ipynb)

demo: .venv/light  ## no torch: train the sandbox's policy on the three rubrics, and plot it in runs/demo.png
	mkdir -p runs
	$(BIN)/sar-reward sandbox --rubric basic --rubric strict --rubric exact --plot runs/demo.png $(ARGS)

experiment: .venv/stack  ## every figure of docs/experiment.md; stop it at any time, and start it again
	$(BIN)/sar-reward experiment $(ARGS)

gpu-check: .venv/stack  ## every stage of each GPU profile, on a tiny random model; no download
	$(BIN)/python scripts/gpu_check.py $(ARGS)

test: .venv/stack
	$(PYTEST)

test-fast: .venv/light  ## no torch
	$(PYTEST) -q -m "not stack and not slow"

lint: .venv/light
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: .venv/stack notebooks  ## served from the project's root, where it finds the docs and pyproject.toml's pairing
	$(BIN)/jupyter lab --allow-root --LabApp.default_url=/lab/tree/notebooks --LabApp.app_settings_dir=scripts/lab $(ARGS)

setup: .venv/stack

data: .venv/light
	$(BIN)/python -m reward dataset --count 64 --seed 0 --split train --out data/train.jsonl
	$(BIN)/python -m reward dataset --count 32 --seed 0 --split eval --out data/eval.jsonl
	$(BIN)/python -m reward import data/examples/ledger.csv --profiles data/examples/profiles.csv --findings data/examples/findings.csv --out data/examples/cases.jsonl

notebooks: .venv/light  ## in each pair of .py and .ipynb, bring the older file up to the newer
	$(SYNC)

outputs: outputs-04_evaluate outputs-05_sandbox  ## after make run: keep every notebook's outputs in notebooks/
	$(KEEP) runs/notebooks/0[123]_*.ipynb

outputs-%: .venv/stack notebooks  ## run one notebook as it stands, and keep its outputs: make outputs-02_reward
	mkdir -p runs/notebooks
	$(PAPERMILL) notebooks/$*.ipynb runs/notebooks/$*.ipynb $(ARGS)
	$(SYNC)
	$(KEEP) runs/notebooks/$*.ipynb

bench: .venv/light
	$(BIN)/python scripts/bench_scoring.py

bench-accuracy: .venv/light
	$(BIN)/python scripts/bench_accuracy.py

bench-import: .venv/light
	$(BIN)/python scripts/bench_importing.py

bench-train: .venv/stack
	$(BIN)/python scripts/bench_training.py

.venv/light: pyproject.toml requirements.txt tests/requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -e . -r tests/requirements.txt -c requirements.txt pytest jupytext ipywidgets jupyterlab
	touch $@

.venv/stack: .venv/light
	$(BIN)/pip install -r requirements.txt
	touch $@
