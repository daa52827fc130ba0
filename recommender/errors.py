"""The error that people see."""


class FootpathError(Exception):
    """Something the user can put right. Its one line says what happened and what to do next."""
