"""The error that people see."""

import shlex
import sys


class FootpathError(Exception):
    """Something the user can put right. Its one line says what happened and what to do next."""


def missing_extra(need: str, extra: str) -> FootpathError:
    editable = "" if "site-packages" in __file__ else "-e "  # a clone must go on running its own files
    return FootpathError(
        f'{need} In Footpath\'s folder, run: {shlex.quote(sys.executable)} -m pip install {editable}".[{extra}]" '
        f'(or, if uv installed it: uv tool install --reinstall ".[{extra}]")'
    )
