"""What the notebooks share. `In` holds the cells in the order that they ran."""

from xml.etree.ElementTree import fromstring

import pytest

from reward import InputError
from sarkit.notebook import parameters, table

TYPES = {"seed": int, "steps": int}


def run(*cells):
    namespace = {"In": list(cells)}
    for cell in cells:
        exec(cell, namespace)
    return namespace


def test_a_variable_of_the_users_is_neither_refused_nor_deleted():
    namespace = run("# Parameters\nseed = 1\n_scratch = 2", "seeds = [1, 2]", "steps = '30'")
    before = dict(namespace)
    assert parameters(namespace, TYPES) == {"seed": 1, "steps": 30}
    assert namespace == before


@pytest.mark.parametrize(("name", "advice"), [("step", "did you mean 'steps'"), ("colour", "in another cell")])
def test_an_unknown_parameter_is_refused_each_time_and_kept(name, advice):
    namespace = run("# Parameters\nseed = 0", f"# Parameters\n{name} = 3", "mine = 1")
    for _ in range(2):
        with pytest.raises(InputError, match=f"no parameter '{name}'.*{advice}"):
            parameters(namespace, TYPES)
    assert namespace[name] == 3


def test_the_mended_cell_is_accepted():
    assert parameters(run("# Parameters\nstep = 3", "# Parameters\nsteps = 3"), TYPES) == {"steps": 3}


def test_a_table_shows_all_of_its_text_as_text():
    says = "<!-- a note --> *two* sums, $1 | $2 &amp; " + "word " * 200 + "end"
    shown = table([{"Says": says, "Check": "`rubric_rows`", "Score": 0.854}])
    page = fromstring(shown._repr_html_())
    assert [["".join(cell.itertext()) for cell in row] for row in page] == [
        ["Says", "Check", "Score"],
        [says, "rubric_rows", "0.85"],
    ]
    assert [span.text for span in page.iter("span")] == ["$", "$"]
    assert repr(shown).endswith("end | `rubric_rows` | 0.85 |") and "No rows." in repr(table([]))


def test_only_a_word_that_is_too_wide_for_its_column_may_break():
    _, row = fromstring(table([{"Long": "T001," * 40, "Short": "word " * 40}])._repr_html_())
    long, short = (cell.text.split("\N{ZERO WIDTH SPACE}") for cell in row)
    assert "".join(long) == "T001," * 40 and max(map(len, long)) <= 45 and len(short) == 1
