"""The tables behind --demo."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.inputs import Input
from iec_tui.errors import unknown

LABELS = {"digits": None, "paper": None, "iris": "species", "wine": "cultivar", "penguins": "species"}

# Malinchik and Bonabeau, section 2.1: rows, centre, standard deviations, and a rotation as (axis, axis, degrees).
_PAPER_CLUSTERS = (
    (3000, (650, 255, 540, 500, 300), (50, 40, 20, 200, 60), (2, 3, 20)),
    (6000, (450, 200, 400, 500, 300), (50, 70, 150, 40, 60), (2, 3, 30)),
    (7000, (400, 400, 500, 200, 300), (90, 50, 160, 40, 20), (2, 4, 90)),
    (4000, (600, 550, 350, 300, 540), (80, 70, 20, 40, 80), None),
    (4000, (350, 580, 600, 340, 600), (60, 70, 40, 40, 60), None),
)


def demo_input(name: str) -> Input:
    if name not in LABELS:
        raise unknown("demo", name, LABELS)
    title = f"--demo {name}"
    if name == "paper":
        return Input(title, title, data=paper_table(np.random.default_rng(2004)))
    package = Path(__file__).parent.parent
    folder = package / "datasets" if (package / "datasets").is_dir() else package.parent / "datasets"  # In a clone.
    return Input(title, title, folder / f"{name}.csv")


def paper_table(rng: np.random.Generator) -> pa.Table:
    """The first paper's 24,000 rows, with rotations counter-clockwise about the origin."""
    clusters, names = [], []
    for number, (size, centre, deviations, rotation) in enumerate(_PAPER_CLUSTERS, 1):
        turn = np.eye(5)
        if rotation:
            first, second, degrees = rotation
            cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            turn[np.ix_([first, second], [first, second])] = [[cos, -sin], [sin, cos]]
        clusters.append((centre + deviations * rng.standard_normal((size, 5))) @ turn.T)
        names += [f"cluster {number}"] * size
    columns = {f"x{axis}": values for axis, values in enumerate(np.vstack(clusters).T, 1)}
    return pa.table(columns | {"true cluster": names})
