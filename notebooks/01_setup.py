# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. Set-up
#
# This notebook tries each thing that training needs, once: the libraries, the device, a model, one generation and
# a LoRA step. It takes about a minute. A step that fails says how to mend it.
#
# In a checkout, `make lab` has installed everything. In Colab, choose a GPU runtime and set `PROJECT` below.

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
# `profile` is `auto`, `smoke`, `cpu`, `t4` or `large-gpu`. `None` keeps the profile's own model. The other
# parameters of `03_grpo` are accepted too, so that `make run` can give both notebooks the same.

# %% tags=["parameters"]
# Parameters
profile = "auto"
model_name = None

# %% [markdown]
# ## 1.1 Versions
#
# The stack is pinned, because Unsloth patches TRL and transformers as it loads, and the patches fit few versions.
# This cell says at once if a GPU cannot be used, and why. The list gives each installed version, and marks any that
# differs from its pin.

# %%
from sarkit.training.profiles import notebook_settings

settings = notebook_settings(globals())

from importlib.metadata import requires

from sarkit.training import machine

pins = dict(line.split(";")[0].strip().split("==") for line in requires("sar-reward") if "==" in line.split(";")[0])
for name, version in machine.versions().items():
    differs = name in pins and version.split("+")[0] != pins[name]
    print(f"{name:14}{version}", f"  <- pinned at {pins[name]}; {machine.INSTALL}" if differs else "")

# %% [markdown]
# ## 1.2 Device and memory
#
# Without a GPU, Unsloth falls back to the CPU without complaint, so check that this is the device you meant.
# The `cpu` profile wants about 8 GB of memory.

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
# `unsloth` must be imported before `trl`, `transformers` and `peft`. The first run downloads the model.

# %%
with machine.mend(f"{machine.INSTALL}, then restart the kernel"):
    from unsloth import FastLanguageModel

with machine.mend("check the model's name and the connection to huggingface.co, or give model_name a local folder"):
    model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
print(f"{model.num_parameters() / 1e6:.0f} million parameters on {model.device}")

# %% [markdown]
# ## 1.4 One generation
#
# The untrained model gets a real prompt. A small one will ramble; any text at all is a pass.

# %%
from sarkit.datasets.generator import generate_cases
from sarkit.training.data import prompt_for
from sarkit.training.generation import generate

case = generate_cases(1)[0]
prompt = prompt_for(case, settings)
with machine.mend("choose an instruction-tuned model, or a smaller one if memory ran out"):
    (answer,) = generate(model, tokenizer, [prompt], max_new_tokens=32)
print(prompt[1]["content"], answer, sep="\n\n")

# %% [markdown]
# ## 1.5 One LoRA step
#
# LoRA adds two small matrices, A and B, beside each frozen weight. B starts at zero, so a step has worked if B
# is no longer zero after it. A GPU gets 16 tries: in fp16, steps are skipped until the loss scale has come down.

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
# **1.** LoRA of rank 16 is added to a weight of 576 by 576. How many numbers does it train, and what share of the
# weight is that?
#
# <details><summary>Solution</summary>
#
# A and B each hold 16 × 576, so 18,432 in all. That is 5.6% of 331,776. To count them in the whole model:
#
# ```python
# sum(weight.numel() for name, weight in model.named_parameters() if "lora_" in name)
# ```
#
# </details>

# %% [markdown]
# **2.** Section 1.5 looks at B. Why would A be a poor witness of the first step?
#
# <details><summary>Solution</summary>
#
# The adapter adds the product BA, so the gradient of A passes through B. While B is zero, that gradient is zero too.
# And A starts at random, so its being other than zero proves nothing.
#
# </details>

# %% [markdown]
# ## Sources
#
# - Hu et al., [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685), 2021.
# - PEFT's [page on LoRA](https://huggingface.co/docs/peft/main/en/package_reference/lora).
