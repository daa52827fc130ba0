"""The container's health check. It reads the same variables as `footpath serve`, and exits with 1 on a fault."""

import contextlib
import http.client
import socket
import sys

from footpath.config import load_settings, split_address


def check_listener(address: str, path: str) -> None:
    host, port = split_address(address)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with contextlib.closing(http.client.HTTPConnection(host, port, timeout=4)) as connection:
        connection.request("GET", path)
        if (status := connection.getresponse().status) != 200:
            sys.exit(f"{path} answers {status}")


def check_learner(redis_url: str) -> None:
    from recommender.store import heartbeats
    from recommender.store.redis.connection import Store

    alive = heartbeats.alive(Store(redis_url, timeout=4).redis)
    if ("learner", socket.gethostname()) not in {(one.role, one.host) for one in alive}:
        sys.exit("Redis has not heard from this learner lately")


def main() -> None:
    settings = load_settings()
    if "dashboard" in settings.roles:
        check_listener(settings.admin, "/")
    # A proxy serves pages without Redis, so its health must not depend on that.
    if "proxy" in settings.roles:
        check_listener(settings.listen, "/_footpath/health")
    elif "learner" in settings.roles and settings.redis:
        check_learner(settings.redis)


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
