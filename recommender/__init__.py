"""What stores and learns.

The view log (`store`) is the truth. The `catalog` says what each page is and whether it is public. The learner
fits `models` to both and publishes a snapshot, from which a proxy suggests pages without any further I/O.
"""
