"""LIBSVM's data, model and range files, as plain arrays."""
