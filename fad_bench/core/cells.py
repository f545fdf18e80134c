"""Writing tables so that users' text stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd

from fad_bench.core.folders import atomic

# A cell that starts like a formula, unless the whole of it is a plain number.
FORMULA = r"^[=+\-@\t\r]"
NUMBER = r"^[+-]?\d+(\.\d+)?$"


def defused(column: pd.Series) -> pd.Series:
    """Put an apostrophe before each text cell that a spreadsheet would run as a formula."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    text = column.astype("str")
    risky = text.str.match(FORMULA, na=False) & ~text.str.match(NUMBER, na=False)
    return text.where(~risky, "'" + text) if risky.any() else text


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        table.assign(**{name: defused(table[name]) for name in table}).to_csv(partial, index=False)
