"""One-line formulas, grown layer by layer in a table's own columns."""
