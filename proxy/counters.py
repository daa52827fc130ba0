"""This process's counters. Its heartbeat carries them to the dashboard and to /metrics."""

from collections import Counter

counts: Counter[str] = Counter()
