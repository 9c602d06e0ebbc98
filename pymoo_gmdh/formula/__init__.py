"""Formulas: evaluating, fitting, bounding, rounding and exporting them, whatever their origin."""
