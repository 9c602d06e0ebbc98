"""Tables as people save them: delimited text and workbooks.

>>> table = read_table("clay.xlsx")                           # doctest: +SKIP
>>> X, y, groups, notes, time = training_data(table, "Su")    # doctest: +SKIP
>>> inputs, notes = input_matrix(table, ["N60", "w"])         # doctest: +SKIP

Notes are sentences for the user.
"""

from .inputs import input_matrix
from .table import Column, Table, read_table
lazy from .selection import TrainingData, training_data

__all__ = ["Column", "Table", "TrainingData", "input_matrix", "read_table", "training_data"]
