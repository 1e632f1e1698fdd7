import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nameguess
from nameguess.formats.readers.frames import read_frame

DATA = {"cust_nm": ["Ann"], "cst_nme": ["Bob"], "zzqx": [{"a": 1, "b": 2}]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_new_names_are_unique_and_doubtful_ones_stay(make, tmp_path):
    (tmp_path / "terms.csv").write_text("column,label\ncust_nm,Client Name\ncst_nme,Client Name\n")
    frame = make(DATA)
    renamed = nameguess.rename(frame, style="snake", engine="lexicon", glossary=tmp_path / "terms.csv")
    assert type(renamed) is type(frame)
    assert read_frame(renamed, depth=1).names == ["client_name", "client_name_2", "zzqx"]
    assert read_frame(renamed).rows == read_frame(frame).rows
    assert read_frame(frame, depth=1).names == list(DATA)
