from dataclasses import replace

import numpy as np
import pandas as pd

import iec_tui
from iec_tui.compare.naming import suggested_names
from iec_tui.compare.texts import texts_of


def names_for(frame, groups):
    """The suggestions for `groups`, in order, as if they had been found and the table did not hold them."""
    table = iec_tui.load(frame.assign(g=groups), exclude=["g"])
    partitioning = iec_tui.partition(table, "g")
    suggested = suggested_names(table, replace(partitioning, unnamed=partitioning.names))
    return [suggested.get(name) for name in partitioning.names]


def test_a_name_says_what_sets_a_group_apart(rng):
    g = np.repeat([0, 1, 2], 300)
    frame = pd.DataFrame({"size": rng.normal(size=900) + 6 * g, "noise": rng.normal(size=900)})
    assert names_for(frame, g) == ["low size", "mid size", "high size"]


def test_a_second_trait_tells_apart_groups_that_share_the_first(rng):
    g = np.repeat([0, 1, 2, 3], 200)
    frame = pd.DataFrame({"line": np.where(g < 2, "Fiber optic", "Copper pair"), "paperless": g % 2})
    assert [set(name.split(", ")) for name in names_for(frame, g)] == [
        {"Fiber optic", "no paperless"},
        {"Fiber optic", "paperless"},
        {"Copper pair", "no paperless"},
        {"Copper pair", "paperless"},
    ]


def test_noise_suggests_no_name(rng):
    assert names_for(pd.DataFrame(rng.normal(size=(600, 5))).add_prefix("x"), np.arange(600) % 3) == [None] * 3


def test_names_are_unique_and_never_nest_one_group_in_another(rng):
    g = np.repeat([0, 1, 2], 200)
    names = names_for(pd.DataFrame({"a > b": rng.normal(size=600) + 9 * (g > 0), "c": 1.0}), g)
    assert names == ["low a>b", "high a>b", "high a>b (2)"]


def test_an_answer_column_names_nothing(rng):
    g = np.repeat([0, 1], 200)
    frame = pd.DataFrame({"true class": np.where(g, "apple", "pear"), "x": rng.normal(size=400) + 3 * g})
    assert names_for(frame.assign(y=rng.normal(size=400)), g) == ["low x", "high x"]


def complaints(rng):
    topics = ["my top up failed", "the card was stolen", "取消订单 the delivery"]
    fillers = [f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    texts = [" ".join([topic, *rng.choice(fillers, 3), "please help"]) for topic in topics for _ in range(60)]
    texts[5] = "my top up failed"
    return pd.DataFrame({"text": texts, "x": rng.normal(size=180)}), np.repeat([0, 1, 2], 60)


def test_texts_give_their_telling_words_and_typical_rows(rng):
    frame, g = complaints(rng)
    table = iec_tui.load(frame.assign(g=g))
    first, second, third = texts_of(table, iec_tui.partition(table, "g")).values()
    assert (set(first.words), set(second.words)) == ({"top up", "failed"}, {"card", "stolen"})
    assert {"取消", "订单", "delivery"} <= set(third.words)
    assert first.typical[0] == "my top up failed"
    assert set(names_for(frame, g)[1].split(", ")) == {"card", "stolen"}


def test_texts_that_were_left_out_are_never_quoted(rng):
    frame, g = complaints(rng)
    for choice in ({"exclude": ["text"]}, {"columns": ["x"]}):
        assert "stolen" not in repr(iec_tui.describe(iec_tui.load(frame.assign(g=g), "g", **choice)))


def test_names_of_people_are_not_taken_for_sentences():
    table = iec_tui.load(pd.DataFrame({"who": [f"Ann Smith{row}" for row in range(100)], "g": [0, 1] * 50}))
    assert texts_of(table, iec_tui.partition(table, "g")) == {}
