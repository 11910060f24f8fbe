"""Cross-validation of the saved predictor and of its controls."""
