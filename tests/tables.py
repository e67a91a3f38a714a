"""Small tables with known structure."""

from pathlib import Path

import numpy as np
import pandas as pd


def blobs(rng, rows=1500, count=3, noise=2, radius=6.0):
    """Round groups on a circle in the first two columns, and each row's group."""
    truth = rng.integers(count, size=rows)
    values = rng.normal(size=(rows, 2 + noise))
    values[:, :2] += radius * np.c_[np.cos(2 * np.pi * truth / count), np.sin(2 * np.pi * truth / count)]
    return values, truth


def blob_frame(rng, rows=1500):
    values, truth = blobs(rng, rows)
    return pd.DataFrame(values, columns=list("abcd")).assign(group=np.array(["red", "green", "blue"])[truth])


def written(content, name="table.csv"):
    path = Path(name)
    if isinstance(content, pd.DataFrame):
        content.to_parquet(path) if path.suffix == ".parquet" else content.to_csv(path, index=False)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def column(table, name):
    """All of a column: strings with None for a gap, or else floats."""
    chunks = [piece() for piece in table.pieces]
    if table.columns[name].form == "string":
        return [cell for chunk in chunks for cell in chunk.text(name).to_pylist()]
    return np.concatenate([chunk[name] for chunk in chunks])


def awkward_frames(rng):
    gappy = rng.normal(size=(300, 6))
    gappy[rng.random(gappy.shape) < 0.3] = np.nan
    hostile = blob_frame(rng, 200).rename(
        columns={"a": "speed [m/s]", "b": "[/x]", "c": "esc\x1b[31m", "d": "日本語 é"}
    )
    return {
        "two rows": pd.DataFrame({"a": [1.0, 2.0], "b": [5.0, 3.0]}),
        "ties": pd.DataFrame({"a": [0, 0, 1, 1] * 5, "b": [0, 0, 1, 1] * 5, "same": 7, "none": np.nan}),
        "gaps": pd.DataFrame(gappy).assign(kind=rng.choice(["x", "y", None], 300)),
        "names": hostile.replace({"red": "[red]", "green": "\x1b]0;hi\x07", "blue": "=1+1 <b>\n"}),
        "extremes": pd.DataFrame(
            {
                "huge": rng.normal(size=120) * 1e300,
                "tiny": rng.normal(size=120) * 1e-300,
                "infinite": np.r_[rng.normal(size=118), np.inf, -np.inf],
                "coded": np.where(rng.random(120) < 0.1, -999, rng.random(120)),
                "when": pd.date_range("2024-01-01", periods=120, freq="7h"),
                "who": [f"level {place % 60}" for place in range(120)],
            }
        ),
        "wide": pd.DataFrame(rng.normal(size=(15, 120))),
    }
