"""What the GRPO notebook needs around its Unsloth and TRL calls. Only this package imports torch, and lazily.

Import it before those libraries: it turns off their usage reports.
"""

import os

os.environ.setdefault("UNSLOTH_DISABLE_STATISTICS", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
