"""What a table shows before any model is searched for: dependent rows, and gross errors."""
