"""Coverage-guided fuzzing of what reads other people's bytes.

A target is a module with SEEDS, WORDS and `checker(redis_url)`, which returns a function of one input. That
function raises if a property fails. Only `__main__` needs atheris, so the tests can run the targets without it.
"""
