"""Which rows belong to one patient, and so must share a fold."""

import numpy as np
import pandas as pd

from replication.extracts.notes import Note
from replication.extracts.table import Table


def find_patients(table: Table, rows: pd.Index) -> tuple[pd.Series, list[Note]]:
    """A plain number for each row's patient, in place of any identifier."""
    if table.mapping.patient:
        codes, known = pd.factorize(table[table.mapping.patient].loc[rows])
        unknown = codes < 0
        codes[unknown] = len(known) + np.arange(unknown.sum())
        notes = [Note("Rows without an identifier, each taken as a patient", int(unknown.sum()))]
        return pd.Series(codes, rows), notes if unknown.any() else []

    if table.mapping.stay:
        notes = [Note("No patient column is mapped, so each stay counts as another patient")]
        return pd.Series(np.arange(len(rows)), rows), notes

    notes = [Note("No patient column is mapped, so each row counts as another patient")]
    values = np.column_stack(
        [pd.factorize(column)[0] for _, column in table.cells.loc[rows].items()]
    )
    codes = _row_numbers(values)
    copies = len(rows) - len(np.unique(codes))
    # In a file of a few coarse columns, different patients often match. Shuffling shows how often.
    by_chance = len(rows) - len(
        np.unique(_row_numbers(np.random.default_rng(0).permuted(values, axis=0)))
    )
    if copies > 3 * by_chance + 0.01 * len(rows):
        return pd.Series(codes, rows), [
            *notes,
            Note("Copies of another row, kept in its fold", copies),
        ]
    return pd.Series(np.arange(len(rows)), rows), notes


def _row_numbers(values: np.ndarray) -> np.ndarray:
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values), index=False))[0]
