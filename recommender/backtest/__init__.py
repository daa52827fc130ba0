"""The parts of an evaluation, which replays a site's newest visits against models of the older ones.

questions.py splits the visits, and baselines.py has the methods to compare with. `recommender.evaluation` scores them.
"""
