"""The `svmcore` command. It never imports scikit-learn, which would take longer than most runs."""
