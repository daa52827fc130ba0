"""The holdout: visitors who are shown no suggestions, as an experiment's control group."""

import hashlib

from recommender.settings import Settings


def share_for(settings: Settings, remembered: bool) -> float | None:
    """The chance that such a visitor is held out, or None if they take no part.

    Those who asked to be remembered take none: they asked for suggestions, and they chose themselves, so they
    cannot be compared with the others.
    """
    asked = remembered and settings.identify == "ask"
    return settings.holdout if settings.holdout and settings.panel != "off" and not asked else None


def is_held_out(visitor: int, share: float | None) -> bool:
    """Decide by a hash of the pseudonym. Whoever is held out at one share is held out at every larger one."""
    if not share:
        return False
    draw = hashlib.blake2b(visitor.to_bytes(8), digest_size=8, person=b"holdout").digest()
    return int.from_bytes(draw) < share * 2**64
