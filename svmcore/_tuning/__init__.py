"""The tuning constants and their reasons. They set how soon an optimum is found, not which."""
