"""What the notebooks share. `In` holds the cells in the order that they ran."""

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


def test_a_table_keeps_its_columns_and_its_dollars():
    shown = table([{"Says": "$1 | two\nlines", "Score": 0.854}])._repr_markdown_()
    assert shown.splitlines() == ["| Says | Score |", "| :-- | :-- |", r"| <span>\$</span>1 \| two lines | 0.85 |"]
