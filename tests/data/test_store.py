import numpy as np
from numpy.testing import assert_array_equal

import iec_tui
from tests.tables import column, written


def test_a_selection_of_a_selection_asks_each_rule_only_once(large):
    table, asked = iec_tui.load({"x": np.arange(5000), "y": 1.5 * np.arange(5000)}), []

    def thirds(chunk):
        asked.append(len(chunk))
        return chunk["x"] % 3 == 0

    inner = table.where(thirds).where(lambda chunk: chunk["x"] > 2500)
    assert_array_equal(column(inner, "y"), 1.5 * np.arange(2502, 5000, 3))
    assert_array_equal(inner.sample.row_numbers(), inner.sample["x"])
    assert (sum(asked), inner.n_rows, inner.facts["x"].low) == (5000, 833, 2502)


def test_the_latest_rules_groups_are_remembered_from_pass_to_pass(large):
    table, asked = iec_tui.load({"x": np.arange(5000)}), []

    def remainders(divisor):
        def groups(chunk):
            asked.append(len(chunk))
            return (chunk["x"] % divisor - 1).astype(np.int16)

        return np.concatenate([piece().remembered(divisor, groups) for piece in table.pieces])

    for divisor in (3, 3, 200, 200):
        assert_array_equal(remainders(divisor), np.arange(5000) % divisor - 1)
    assert sum(asked) == 2 * 5000


def test_a_column_named_in_another_case_is_remembered_as_the_table_spells_it(large):
    source = written("g,x\n" + "".join(f"{row % 3 - 1},{row}\n" for row in range(3000)))
    for _ in ("read", "cached"):
        table = iec_tui.load(source, missing="G=-1")
        assert (table.facts["g"].missing, table.origin.reading.missing) == (1000, ("g=-1",))
