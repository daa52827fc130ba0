import time

from footpath.dashboard.web.guesses import Guesses


def test_guesses_wait_their_turn_and_right_tokens_cost_nothing(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    guesses = Guesses()
    for _ in range(50):
        assert guesses.take_turn("2001:db8::1") == 0
        guesses.forgive("2001:db8::1")
    assert [guesses.take_turn(f"2001:db8::{n}") for n in range(17)] == [*[0] * 10, 2, 4, 6, 8, 10, None, None]
    assert guesses.take_turn("192.0.2.1") == 0
    monkeypatch.setattr(time, "monotonic", lambda: 120)
    assert guesses.take_turn("2001:db8::1") == 0
