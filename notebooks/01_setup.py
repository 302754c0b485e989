# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. Set-up: can this machine train a model?
#
# When a bank suspects that an account is used to launder money, it must file a **Suspicious Activity Report (SAR)**
# with the government. Its heart is a narrative: who did what, when, where and how, and why that is suspicious.
#
# ```text
# Copper Kettle Cafe made three cash deposits in four days: $9,400, $9,750 and $9,600.
# Each was just under the $10,000 above which a bank must report cash.
# ```
#
# Every figure in it is in the bank's records, so code can check a draft and give it a score. And where code can score
# an answer, reinforcement learning can train a language model to earn that score. These five notebooks do so. This
# one tries each thing that training needs, once. A step that fails says how to mend it.
#
# **You will learn**
#
# - which device and model your machine gets, and how to choose others;
# - what the model is asked, and what it answers before any training;
# - what LoRA trains, and how to see that a training step has worked.
#
# **It takes** about 10 minutes to read. It runs in a minute or two, after a download of 270 MB on a CPU, or of several
# GB on a GPU. [02_reward](02_reward.ipynb) and [05_sandbox](05_sandbox.ipynb) need no model: you can start there.
#
# | Term | Means |
# |:--|:--|
# | Ledger | The list of an account's transactions, one in each row |
# | Case | A customer, their ledger and, for training, the right decision: file a SAR, or do not |
# | Draft | What the model writes for a case |
# | Reward | A draft's score from 0 to 1, given by code |
# | RLVR | Reinforcement learning with verifiable rewards: training on such scores, with no person to judge |
# | GRPO | The training method. It samples several drafts of one case, and moves the model toward the better ones |
# | LoRA | A way to train a few small added matrices, while the model's own weights stay frozen |
# | Profile | A named set of training settings that suits one kind of machine |
#
# **To run it**, choose *Run All* from the menu. Under `make lab`, all is installed. In Colab, choose a GPU runtime, and
# fill in `PROJECT` in the folded cell below.

# %% cellView="form" jupyter={"source_hidden": true}
# @title Install: in Colab, set PROJECT to this project's "git+https://..." URL, or to an uploaded wheel or archive
PROJECT = ""  # @param {type:"string"}

import subprocess
import sys
from importlib.metadata import distributions, packages_distributions
from importlib.util import find_spec
from pathlib import Path

if PROJECT:
    url = PROJECT if "://" in PROJECT else Path(PROJECT).resolve().as_uri()
    url = url.replace("git+file:///", "git+file://localhost/")  # older pips want a host
    command = [sys.executable, "-m", "pip", "install", f"sar-reward[train] @ {url}"]
    before = {(d.name, d.version) for d in distributions()}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as pip:
        for line in pip.stdout:
            print(line, end="")
    if pip.returncode:
        raise RuntimeError("pip failed; its output is above. Check PROJECT.")
    replaced = {name for name, _ in before - {(d.name, d.version) for d in distributions()}}
    loaded = {name for module, names in packages_distributions().items() if module in sys.modules for name in names}
    if stale := ", ".join(sorted(replaced & loaded)):
        raise RuntimeError(f"Restart the runtime, and run all cells again: pip replaced {stale}, which it had loaded.")
elif not find_spec("reward"):
    raise RuntimeError("The project is not installed. Set PROJECT in this cell, or start Jupyter with `make lab`.")

# %% [markdown]
# `auto` chooses a [profile](../docs/training.md#profiles) from the hardware: `cpu`, `t4` or `large-gpu`. To try another
# model, give `model_name` its name on the Hugging Face Hub, or a folder. The parameters of `03_grpo` are accepted too.

# %% tags=["parameters"]
# Parameters
profile = "auto"
model_name = None

# %% [markdown]
# ## 1.1 Versions
#
# Training uses five libraries. torch computes, transformers holds the model, PEFT adds LoRA, TRL has the trainers, and
# Unsloth makes them fit in less memory. Unsloth patches the others as it loads, and its patches fit few versions. So
# the list marks any version that this project does not allow. The cell also says if a GPU cannot be used, and why.

# %%
from importlib.metadata import requires

from packaging.requirements import Requirement

from sarkit.training import machine
from sarkit.training.profiles import notebook_settings

settings = notebook_settings(globals())

allowed = {need.name: need.specifier for need in map(Requirement, requires("sar-reward"))}
for name, version in machine.versions().items():
    differs = name in allowed and version not in allowed[name]
    print(f"{name:14}{version}", f"  <- wanted {allowed[name]}; {machine.INSTALL}" if differs else "")

# %% [markdown]
# ## 1.2 Device and memory
#
# Without a GPU, Unsloth falls back to the CPU without complaint, so check that this is the device you meant.
# The `cpu` profile wants about 8 GB of memory. The manual says [which GPUs work](../docs/training.md#on-a-gpu).

# %%
import psutil

memory = psutil.virtual_memory().total / 2**30
print(f"profile {settings.profile}, model {settings.model_name}")
print(f"{psutil.cpu_count()} cores, {memory:.0f} GB of memory, {machine.gpu_gigabytes():.0f} GB on the GPU")
if not settings.gpu and memory < 8:
    print("GRPO may run out of memory here. To mend it: set num_generations = 4 in 03_grpo.")

# %% [markdown]
# ## 1.3 Load the model
#
# `unsloth` must be imported before `trl`, `transformers` and `peft`. The first run downloads the model and its
# tokenizer, which cuts text into tokens: the words and parts of words that a model reads and writes.
# Its chat template lays out a conversation as text, and `chat.fitted`
# [adapts that to the task](../docs/training.md#other-models).

# %%
with machine.mend(f"{machine.INSTALL}, then restart the kernel"):
    from unsloth import FastLanguageModel

from sarkit.training import chat

with machine.mend("check the model's name and the connection to huggingface.co, or give model_name a local folder"):
    model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
tokenizer = chat.fitted(tokenizer)
print(f"{model.num_parameters() / 1e6:.0f} million parameters on {model.device}")

# %% [markdown]
# ## 1.4 One generation
#
# The model gets a [real prompt](../docs/training.md#the-prompt) for a synthetic case: the customer, rows of the ledger,
# and figures that code has worked out from them. It is not trained yet, so a small one will ramble. Any text is a pass.

# %%
from sarkit.datasets.generator import generate_cases
from sarkit.training.data import prompt_for
from sarkit.training.generation import generate

case = generate_cases(1)[0]
prompt = prompt_for(case, settings)
with machine.mend("choose an instruction-tuned model, or a smaller one if memory ran out"):
    (answer,) = generate(model, tokenizer, [prompt], max_new_tokens=32)
print("--- The case", prompt[1]["content"], "\n--- The model's first 32 tokens", answer, sep="\n")

# %% [markdown]
# ## 1.5 One LoRA step
#
# LoRA adds two small matrices, A and B, beside each frozen weight. B starts at zero, so a step has worked if B
# is no longer zero after it. This step is supervised (SFT): the model is shown a draft to imitate. A GPU gets 16
# tries, since in 16-bit numbers the trainer skips steps until it has found a scale at which nothing overflows.

# %%
import tempfile

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from sarkit.training.data import sft_rows

with machine.mend("if memory ran out, choose a smaller model; otherwise reinstall the pinned stack"):
    model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
    steps = 16 if settings.gpu else 1
    trial = settings.model_copy(update={"task": "draft", "sft_steps": steps, "sft_batch_size": 1})
    args = trial.sft_args() | {"warmup_steps": 0, "lr_scheduler_type": "constant", "save_strategy": "no"}
    with tempfile.TemporaryDirectory() as folder:
        rows = Dataset.from_list(sft_rows([case], trial, tokenizer))
        SFTTrainer(model, SFTConfig(folder, **args), train_dataset=rows, processing_class=tokenizer).train()

    moved = sum(weight.abs().sum().item() for name, weight in model.named_parameters() if "lora_B" in name)
    if not moved > 0:
        raise RuntimeError("the step left the LoRA weights unchanged")
print(f"The LoRA weights moved by {moved:.1f} in all. This machine is ready for 02_reward and 03_grpo.")

# %% [markdown]
# ## Exercises
#
# Write down your prediction, run the cell, and only then open the solution.
#
# **1. Predict:** LoRA of rank 16 is added to a weight of 576 by 576. A is 16 by 576, and B is 576 by 16. Is that nearer
# to 0.5%, 5% or 50% of the weight? **Run** the cell, which counts this for your model's first layer.

# %%
layer = next(module for module in model.modules() if hasattr(module, "lora_A"))
added = sum(weight.numel() for name, weight in layer.named_parameters() if "lora_" in name)
frozen = layer.in_features * layer.out_features
print(f"A weight of {layer.out_features} by {layer.in_features} gets {added:,} numbers to train: {added / frozen:.1%}")

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# A and B each hold 16 × 576 numbers, so 18,432 in all. That is 5.6% of 576 × 576. The share falls as a model grows,
# since LoRA grows with a weight's side, and the weight with its square.
#
# </details>
#
# **2. Predict:** LoRA adds the product BA to a weight. A starts at random, and B at zero. Which of the two gets a
# gradient in the first step? **Run** the cell, which takes that step on small matrices.

# %%
import torch

A, B = torch.randn(2, 4, requires_grad=True), torch.zeros(4, 2, requires_grad=True)
(B @ A @ torch.ones(4)).sum().backward()
print(f"A gets a gradient: {bool(A.grad.any())}. B gets a gradient: {bool(B.grad.any())}.")

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# Only B. The gradient of A passes through B, and so is zero while B is. That is why section 1.5 looks at B. It also
# means that training starts from the very model that was loaded, since BA is zero.
#
# </details>
#
# **Next:** [02_reward](02_reward.ipynb) shows how a draft gets its score.

# %% [markdown]
# ## Sources
#
# - Hu et al., [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685), 2021.
# - PEFT's [page on LoRA](https://huggingface.co/docs/peft/main/en/package_reference/lora).
