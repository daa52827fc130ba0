"""Measurements, each run as `./run bench NAME`. docs/benchmarks.md has the results."""
