import re

import numpy as np
import pandas as pd

from tests.tables import blob_frame


def test_a_suspected_code_can_be_accepted_and_that_undone(app, rng):
    frame = blob_frame(rng, 600)
    frame.loc[:99, "c"] = -999
    user = app(frame)
    assert "-999 looks like a code for missing" in user.screen()
    assert user.press("v", "enter").answer("accept").run.table.facts["c"].missing == 100
    assert user.press("u").run.table.facts["c"].missing == 0


def test_changing_variables_keeps_the_history(app, rng):
    user = app(blob_frame(rng, 600).assign(f=np.arange(600) % 4))
    bred = user.press("1", "enter").pictures()
    user.press("v", " ", "end", "enter").answer("kind").answer("category").press("up", "l")
    assert re.search(r"a .* no: turned off.*group .* the label.*f category", user.words())
    assert user.press("v", "2", "enter").run.panels[0].view.space.names == ("b", "c", "d")
    assert user.press("u", "u", "u", "[", "2", "2").pictures() == bred


def test_transforms_are_shown_and_reversed_for_many_columns_at_once(app, rng):
    user = app(pd.DataFrame(rng.lognormal(0, 2, (300, 4)), columns=["CD3", "CD4", "CD8", "size"])).press("v")
    assert user.screen().count("number, log") == 4
    assert re.findall(r"^(\w+) +number, log", user.press("t").answer("none").answer("CD*").screen(), re.M) == ["size"]
    assert user.press("t").answer("suggests").answer("*").screen().count("number, log") == 4


def test_an_embedding_is_one_entry_and_is_turned_off_as_one(app, rng):
    frame = blob_frame(rng, 200).assign(vector=list(rng.normal(size=(200, 30))))
    user = app(frame).press("v", "end")
    assert re.search(r"vector +embedding +30 numbers", user.screen()) and "vector[" not in user.screen()
    assert not any(variable.embedding for variable in user.press(" ").run.table.drawn)


def test_the_last_two_variables_cannot_be_turned_off(app, rng):
    user = app(rng.normal(size=(50, 2))).press("v", " ")
    assert "fewer than two variables" in user.words()
    assert len(user.run.table.drawn) == 2


def test_a_long_list_can_be_walked_searched_and_ended(app, rng):
    user = app(pd.DataFrame(rng.normal(size=(20, 400))).add_prefix("g")).press("v")
    assert "150 of 400: g149" in user.press(*["pagedown"] * 7, *["down"] * 16).screen()
    assert re.search(r"^g333 ", user.press("/").answer("g333").screen(), re.M)
    assert "400 of 400: g399" in user.press("end").screen()
