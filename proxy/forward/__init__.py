"""What only forward mode needs."""

# Pages reach Footpath at this port of their own host. It is unassigned, so once the proxy has gone nothing answers
# there, and a page that is still open or cached sends the real site nothing.
SIDE_PORT = 4


def side_of(origin: str, host: str) -> str:
    """Return a host's address at `SIDE_PORT`, with the scheme of `origin`."""
    return f"{origin.partition('//')[0]}//{host}:{SIDE_PORT}"
