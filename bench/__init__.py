"""Times svmcore against its peers. Run `python -m bench --help`."""
