from nameguess.decoding.prompt import completion, table_windows
from nameguess.schema.table import Table


def test_the_prompt_and_its_completion():
    table = Table.from_rows("t", ["a|b", "dt"], [["", ""], ["x\ny", "9" * 50]])
    [window] = table_windows(table)
    assert window.prompt + completion(["A | B", "Date"]) == (
        f"Column names: a b, dt\nrow 1: x y, {'9' * 20}\n"
        "As abbreviations of column names from a table, a b | dt stand for A B | Date.\n"
    )
    assert "row" not in table_windows(table, values=False)[0].prompt


def test_windows_fit_and_cover_each_column_once():
    table = Table.from_rows("t", [f"column_{i}" for i in range(53)], [["value"] * 53])
    for longest in 10_000, 200, 10:
        windows = table_windows(table, fits=lambda window, longest=longest: len(window.prompt) <= longest)
        assert [position for window in windows for position in window.positions] == list(range(53))
        assert [name for window in windows for name in window.names] == table.names
        assert all(len(w.prompt) <= longest or (len(w.names) == 1 and "value" not in w.prompt) for w in windows)
