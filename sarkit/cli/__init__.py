"""The command line: arguments in, one call, output out. Bad input exits 2 with one message."""

import io
import sys

import typer

from reward.case import InputError
from sarkit.cli import data, evaluation, models, scoring
from sarkit.cli.output import note

app = typer.Typer(
    help="Score, verify and write drafts of Suspicious Activity Reports.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print the contents of confidential cases
)
app.command()(scoring.score)
app.command()(scoring.verify)
app.command("import")(data.import_files)
app.command()(data.dataset)
app.command()(data.write)
app.command()(models.draft)
app.command()(models.export)
app.command()(models.experiment)
app.command()(evaluation.audit)
app.command()(models.sandbox)
app.command()(evaluation.evaluate)
app.add_typer(evaluation.review, name="review")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="sar-reward")
    except InputError as error:
        note(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        note(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(2)
