"""The dual solver that all kernel models share."""
