"""Well-known formats that are not read, so that each can be refused by its name."""

import re

from iec_tui.errors import IecError

_CONVERT = "Save the table as Parquet or CSV"
_UNPACK = "Unpack it first"
_NO_TABLE = "Name a file that holds a table"


def _with(call: str) -> str:
    return f"Read it with {call}, and save it as Parquet"


# How each begins, what it is, and what to do.
_FILES = (
    (rb"%%MatrixMarket", "a Matrix Market file", "Read it with scanpy.read_10x_mtx or read_mtx, and save it as h5ad"),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", "Save the table with writetable or parquetwrite"),
    (rb"RD[XAB][23]\n|[XAB]\n\x00\x00\x00[\x02\x03]", "an R data file", "Save the table with arrow::write_parquet"),
    (rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00", "a Stata file", _with("pandas.read_stata")),
    (rb"\$FL[23]", "an SPSS file", _with("pandas.read_spss")),
    (rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", _with("pandas.read_sas")),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", _with("xarray")),
    (rb"\x0e\x03\x13\x01", "an HDF4 file", _CONVERT),
    (rb"Obj\x01", "an Avro file", _with("polars.read_avro")),
    (rb"FEA1\x00", "a Feather file of version 1", _with("pandas.read_feather")),
    (rb"PARE.{0,200}\x00", "an encrypted Parquet file", "Save a copy that is not encrypted"),
    (rb"SEQ[\x04-\x06]|RCF\x01", "a Hadoop sequence file or RCFile", "Write the table as Parquet or ORC"),
    (rb"root\x00", "a ROOT file", _with("uproot")),
    (rb"\x80[\x02-\x05][\x95c(\]}]", "a Python pickle, which could run any code", _CONVERT),
    (rb'.{3}\x00{5}\{"', "a safetensors file", "Save the array with numpy.save"),
    (rb"\x00\x01\x00\x00Standard (Jet|ACE) DB", "an Access database", _CONVERT),
    (rb"\x00\x00\x27\x0a", "a shapefile", _with("geopandas")),
    (rb"[\x03\x30\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f].{8}\x00\x00", "a dBase file", _CONVERT),
    (
        rb"PGDMP|--\s+(-- )?(PostgreSQL database|MySQL|MariaDB) dump",
        "a database dump",
        "Restore it, and export a table",
    ),
    (rb"(PRAGMA foreign_keys=OFF;\s+)?BEGIN TRANSACTION;", "a dump of SQL", "Load it with sqlite3, and open that file"),
    (rb"(?>(--[^\n]*\n|\s)*)(CREATE TABLE|DROP TABLE|INSERT INTO) ", "an SQL script", "Run it, and open the database"),
    (rb"##fileformat=VCF|BCF\x02", "a VCF or BCF file", "Make a table of it with bcftools query"),
    (rb"BAM\x01|CRAM[\x01-\x04]|@HD\tVN:", "a file of aligned reads (SAM, BAM or CRAM)", _NO_TABLE),
    (rb">[^\n]*\n[A-Za-z*-]{20,}\r?\n|@[^\n]*\n[ACGTUN]+\r?\n\+", "a FASTA or FASTQ file", _NO_TABLE),
    (rb"([-+]?[\d.]+( qid:\d+)?( \d+:[-+\d.eE]+)+ *\r?\n){3}", "a LIBSVM file", _with("load_svmlight_file")),
    (rb".{257}ustar[\x00 ]", "a tar archive", "Unpack it, and name the file or the folder"),
    (rb"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"\x1f\x9d|\xff\x06\x00\x00sNaPpY|\x89LZO", "compressed with compress, Snappy or LZO", _UNPACK),
    (rb"%PDF-", "a PDF document", _NO_TABLE),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|.{128}DICM", "an image", _NO_TABLE),
    (rb"RIFF.{4}(WAVE|AVI |WEBP)|ID3[\x02-\x04]|fLaC|OggS\x00|\x00.{3}ftyp", "sound or video", _NO_TABLE),
    (rb"version https://git-lfs", "a Git LFS pointer, and not the data", "Fetch the data with git lfs pull"),
    (rb'\{\s*"cells":\s*\[\s*\{\s*"(cell_type|attachments)"', "a Jupyter notebook", _NO_TABLE),
    (rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html|table))", "an HTML page", _with("pandas.read_html")),
    (rb"(\xef\xbb\xbf)?\s*<(\?xml|\w[^<>\n]*>\s*<\w)", "an XML file", _with("pandas.read_xml")),
    (rb"%YAML|(---\r?\n)?- \w+: [^\n]*\n  \w+: ", "a YAML file", "Save its rows as JSON"),
)
# What marks a folder as one whose files are not simply the rows.
_FOLDERS = (
    (r"_delta_log", "a Delta Lake table, whose files include deleted rows", _with("the deltalake package")),
    (r".*\.metadata\.json", "an Iceberg table, whose files include deleted rows", _with("pyiceberg")),
    (r"\.hoodie", "a Hudi table, whose files include deleted rows", "Write a snapshot of it as Parquet"),
    (r"(delete_)?delta_\d{7}_\d{7}.*", "a transactional Hive table", "Write a snapshot of it as Parquet"),
    (r"\.zgroup|\.zarray|zarr\.json", "a Zarr store", "Save it as h5ad or Parquet"),
    (r"matrix\.mtx(\.gz)?", "a Matrix Market folder", "Read it with scanpy.read_10x_mtx, and save it as h5ad"),
)
_FOLDER_MARKS = re.compile("|".join(f"(?:{pattern})" for pattern, _, _ in _FOLDERS))


def refusal(start: bytes) -> IecError | None:
    """For a file that begins with these bytes."""
    return next((IecError(f"It is {what}", hint) for magic, what, hint in _FILES if re.match(magic, start, re.S)), None)


def check_entry(name: str) -> None:
    """Refuse a folder that has an entry of this name."""
    if _FOLDER_MARKS.fullmatch(name):
        raise next(IecError(f"It is {what}", hint) for pattern, what, hint in _FOLDERS if re.fullmatch(pattern, name))
