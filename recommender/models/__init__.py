"""Models: arrays in, scores out, and no I/O."""
