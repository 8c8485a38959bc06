"""Benchmarks that run each peer beside this package. See docs/benchmarks.md."""
