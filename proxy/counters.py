"""What this process has done since it started. Its heartbeat carries the counts to the dashboard and to /metrics."""

from collections import Counter

counts: Counter[str] = Counter()
