"""The machine: vector back ends, threads, memory, stopping and views of input arrays."""
