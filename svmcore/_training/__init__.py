"""From data and settings to a fitted model of plain arrays, without scikit-learn."""
