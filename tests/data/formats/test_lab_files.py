"""h5ad, FCS and FITS files, as their fields' own libraries write and read them."""

import sys
import warnings
from pathlib import Path

import anndata
import flowio
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from numpy.testing import assert_allclose, assert_array_equal

import iec_tui
from iec_tui import IecError
from tests.data.formats.reading import drawn, exported, kinds
from tests.tables import column

BARCODES = [f"ACGT-{number}" for number in range(60)]


def cells(matrix, **more):
    names = pd.Index([f"G{number}" for number in range(matrix.shape[1])], dtype=object)
    kind = pd.Categorical(["T", "B"] * 30, pd.Index(["B", "T"], dtype=object))
    obs = pd.DataFrame({"kind": kind, "reads": pd.array([None, *range(59)], "Int64")}, pd.Index(BARCODES, dtype=object))
    var = pd.DataFrame(more.pop("var", None), names)
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        anndata.AnnData(matrix, obs, var, **more).write_h5ad("cells.h5ad")
    return "cells.h5ad"


@pytest.fixture
def few_genes(monkeypatch):
    """Makes some dozens of genes count as a whole genome."""
    for name, value in {
        "h5ad.VARYING_GENES": 2,
        "h5ad.MOST_MARKED_GENES": 5,
        "h5ad.BATCH_VALUES": 300,
        "h5_matrix.BLOCK_VALUES": 90,
    }.items():
        monkeypatch.setattr(f"iec_tui.data.reading.formats.{name}", value)


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
@pytest.mark.parametrize("rate", [0.1, 3])
def test_cells_have_their_obs_embeddings_and_genes(few_genes, rng, layout, rate):
    counts = rng.poisson(rate, (60, 40)).astype(np.float32)
    counts[:, [7, 30]] = [[50, 0], [0, 90]] * 30
    table = iec_tui.load(cells(layout(counts), obsm={"X_pca": (pca := rng.normal(size=(60, 3)))}))
    assert table.entries[:5] == ("barcode", "kind", "reads", "X_pca", "G0") and drawn(table) == ["G7", "G30"]
    assert table.columns["G0"].is_sparse == (rate < 1)
    assert_array_equal([column(table, f"G{number}") for number in range(40)], counts.T)
    assert_array_equal([column(table, "X_pca[2]"), column(table, "reads")], [pca[:, 2], [np.nan, *range(59)]])
    assert exported(table).select(["barcode", "kind"]).to_pydict() == {"barcode": BARCODES, "kind": ["T", "B"] * 30}


def test_marked_genes_are_drawn_and_all_are_ranked(few_genes, rng):
    values = rng.poisson(0.1, (60, 40)).astype(np.float32)
    values[::2, 20] = 5
    table = iec_tui.load(cells(values, var={"highly_variable": np.arange(40) < 3}), label="kind")
    assert drawn(table) == ["G0", "G1", "G2"]
    assert iec_tui.describe(table).records()[0]["variable"] == "G20"


def test_a_layer_is_chosen_as_a_table_and_a_query_names_genes(rng):
    path = cells(rng.normal(size=(60, 4)), layers={"counts": (counts := rng.poisson(9, (60, 4)))})
    assert "read the genes from X (--table chooses counts)" in iec_tui.load(path).report.notes
    table = iec_tui.load(path, table="counts", query="SELECT barcode, G1 FROM data WHERE kind = 'B'")
    assert exported(table).to_pydict() == {"barcode": BARCODES[1::2], "G1": counts[1::2, 1].tolist()}


def test_other_hdf5_files_are_refused_by_name():
    with h5py.File("10x.h5", "w") as file:
        file.create_group("matrix")
    with pytest.raises(IecError, match="10x Genomics"):
        iec_tui.load("10x.h5")


def events(values, detectors, markers, **keywords):
    with Path("tube.fcs").open("wb") as file:
        flowio.create_fcs(file, values.ravel().tolist(), detectors, markers, keywords)
    return "tube.fcs"


def test_events_are_named_by_marker_and_compensated(large, rng):
    true, spill = rng.uniform(0, 1000, (5000, 5)), np.array([[1, 0.3], [0.1, 1]])
    measured = true.copy()
    measured[:, [3, 2]] = true[:, [3, 2]] @ spill
    keywords = {"spillover": "2,PE-A,FITC-A," + ",".join(map(str, spill.ravel())), "timestep": "0.01"}
    table = iec_tui.load(
        events(measured, ["Time", "FSC-A", "FITC-A", "PE-A", "PE-H"], ["", "", "CD4", "CD8", "CD8"], **keywords)
    )
    assert drawn(table) == ["CD4", "CD8 (PE-A)", "CD8 (PE-H)"]
    assert_allclose([column(table, name) for name in table.variables], (true * [0.01, 1, 1, 1, 1]).T, atol=1e-3)
    assert table.report.notes == ("compensated 2 channels by its spillover matrix",)


def test_old_cytometers_integers_are_masked_and_made_linear_as_flowio_does():
    text = "/$BYTEORD/4,3,2,1/$DATATYPE/I/$MODE/L/$NEXTDATA/0/$PAR/2/$TOT/3/"
    text += "$P1N/FSC-H/$P1B/16/$P1R/1024/$P1E/0,0/$P1G/2/$P2N/FL1-H/$P2B/16/$P2R/1024/$P2E/4,0/"
    offsets = (58, 57 + len(text), 58 + len(text), 69 + len(text), 0, 0)
    values = np.array([5, 0, 1024 + 6, 512, 7, 1023], ">u2")
    Path("old.fcs").write_bytes(f"FCS2.0    {''.join(f'{at:8}' for at in offsets)}{text}".encode() + values.tobytes())
    table = iec_tui.load("old.fcs")
    assert_allclose([column(table, name) for name in ("FSC-H", "FL1-H")], flowio.FlowData("old.fcs").as_array().T)
    Path("old.fcs").write_bytes(Path("old.fcs").read_bytes()[:-2])
    with pytest.raises(IecError, match="cut short"):
        iec_tui.load("old.fcs")


@pytest.mark.parametrize("name", ["stars.fits", "stars.fits.gz"])
def test_a_catalogue_keeps_its_gaps_flags_names_and_vectors(name):
    Table(
        {
            "name": ["Vega", "Altair  ", "Deneb"],
            "count": MaskedColumn([1, 2, 3], mask=[False, True, False]),
            "flags": MaskedColumn(np.uint16([40_000, 1, 2]), mask=[False, False, True], fill_value=9),
            "double": [True, False, True],
            "flux": np.float32([[1, 2], [3, 4], [5, 6]]),
        }
    ).write(name)
    table = iec_tui.load(name)
    assert table.entries == ("name", "count", "flags", "double", "flux") and kinds(table)["double"] == "category"
    assert exported(table).to_pydict() == {
        "name": ["Vega", "Altair", "Deneb"],
        "count": [1, None, 3],
        "flags": [40_000, 1, None],
        "double": [True, False, True],
        "flux": [[1, 2], [3, 4], [5, 6]],
    }


def test_a_fits_table_is_chosen_by_name_or_number_and_an_image_is_refused():
    scaled = fits.BinTableHDU.from_columns(
        [fits.Column("x", "I", array=[2, 4]), fits.Column("v", "PE()", array=[[1], [2, 3]])], name="SCALED"
    )
    scaled.header.update(TSCAL1=0.5, TZERO1=10)
    text = fits.TableHDU.from_columns([fits.Column("x", "F6.2", array=[1.25]), fits.Column("s", "A3", array=["ab"])])
    with warnings.catch_warnings(action="ignore"):
        fits.HDUList([fits.PrimaryHDU(np.eye(2)), scaled, text]).writeto("two.fits")
    with pytest.raises(IecError, match="SCALED, 2"):
        iec_tui.load("two.fits")
    assert exported(iec_tui.load("two.fits", table="scaled")).to_pydict() == {
        "x": fits.getdata("two.fits", 1)["x"].tolist(),
        "v": [[1], [2, 3]],
    }
    assert exported(iec_tui.load("two.fits", table=2)).to_pydict() == {"x": [1.25], "s": ["ab"]}
    fits.writeto("image.fits", np.eye(2))
    with pytest.raises(IecError, match="images, and no table"):
        iec_tui.load("image.fits")


@pytest.mark.parametrize(
    ("library", "start", "name"),
    [("h5py", b"\x89HDF\r\n\x1a\n", "h5ad"), ("flowio", b"FCS3.1    ", "FCS"), ("astropy.io", b"SIMPLE  = ", "FITS")],
)
def test_without_the_extra_the_format_and_the_command_are_named(monkeypatch, library, start, name):
    monkeypatch.setitem(sys.modules, library, None)
    Path("data").write_bytes(start)
    with pytest.raises(IecError, match=rf"{name}.*pip install.*\[science\]"):
        iec_tui.load("data")
