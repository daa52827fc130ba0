"""The parts of an evaluation, which replays a site's newest visits against models of the older ones.

questions.py splits the visits, baselines.py has the simple methods to compare with, and measures.py turns answers into
figures with intervals. `recommender.evaluation` joins them.
"""
