"""Lines of an access log."""

from datetime import UTC, datetime

START = 1_710_407_700  # 2024-03-14 09:15:00 UTC
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"


def line(second, url, came_from=None, *, address="192.0.2.1", status=200, method="GET", agent=FIREFOX):
    time = datetime.fromtimestamp(START + second, UTC).strftime("%d/%b/%Y:%H:%M:%S +0000")
    referer = "-" if came_from is None else came_from if "//" in came_from else f"https://example.org{came_from}"
    return f'{address} - - [{time}] "{method} {url} HTTP/1.1" {status} 512 "{referer}" "{agent}"\n'
