"""The report language: a few fixed forms of sentence, each of which code can prove true or false of a case."""

from reward.language.forms import Form, form
from reward.language.table import FORMS

__all__ = ["FORMS", "Form", "form"]
