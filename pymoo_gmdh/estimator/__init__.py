"""`GMDHRegressor`, `GMDHClassifier`, and the design procedure that they run."""
