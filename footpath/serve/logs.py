"""The log of a serving process, on standard error. No line holds a visitor's address, a cookie or a password."""

import contextlib
import logging
import sys
from datetime import UTC, datetime

import msgspec


class JsonLines(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "role": self._role,
            "pid": record.process,
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return msgspec.json.encode(line).decode()


def note(text: str) -> None:
    with contextlib.suppress(OSError):  # it may go to a disk that is full
        print(text, file=sys.stderr, flush=True)


def start_logging(role: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter(f"%(asctime)s %(levelname)s {role}: %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(JsonLines(role) if log_format == "json" else plain)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
