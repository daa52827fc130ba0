"""A cacheable page through deploy/nginx.conf, beside nginx adding a script tag with sub_filter. Both end TLS."""

import contextlib
import ssl
import sys
import tempfile
from pathlib import Path

import httpx
import trustme

from benchmarks import rig
from tests.rigs import front

NAVIGATE = "Sec-Fetch-Mode: navigate"


def sub_filter(folder, authority, port, origin):
    pem = front.certificate(folder, authority)
    http = f"""
        upstream origin {{ server {origin.removeprefix("http://")}; keepalive 32; }}
        server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};
            ssl_protocols TLSv1.2 TLSv1.3;
            location / {{
                proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection "";
                proxy_buffer_size 32k; proxy_buffers 16 32k;
                proxy_set_header Accept-Encoding ""; gzip on;
                sub_filter </head> '<script data-footpath src="/tracker.js" defer></script></head>';
            }}
        }}"""
    return front.nginx(folder, http, port)


def main():
    if not rig.PYTHON_DOCS.exists():
        sys.exit("Install Debian's python3.11-doc first.")
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    ports = rig.free_port(), rig.free_port()
    peer, ours = (f"https://127.0.0.1:{port}" for port in ports)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(rig.nginx(folder, f"root {rig.PYTHON_DOCS}; expires 60s; gzip on; gzip_vary on;"))
        running = stack.enter_context(
            rig.footpath(folder, "serve", origin, "--public-url", ours, keep_host=True, roles="proxy")
        )
        stack.enter_context(sub_filter(folder, authority, ports[0], origin))
        stack.enter_context(front.front(folder, authority, ports[1], running.url, origin))
        contenders = {
            "nginx, sub_filter": [peer + rig.REFERENCE_PAGE, "-H", NAVIGATE],
            "deploy/nginx.conf, cached": [ours + rig.REFERENCE_PAGE, "-H", NAVIGATE],
            "deploy/nginx.conf, with a cookie": [ours + rig.REFERENCE_PAGE, "-H", NAVIGATE, "-H", "Cookie: a=1"],
        }
        for url, *_ in contenders.values():
            assert "<script data-footpath" in httpx.get(url, verify=trust, trust_env=False).text
        for coding in ("identity", "gzip"):
            print(header := f"Accept-Encoding: {coding}")
            rig.compare({name: [*request, "-H", header] for name, request in contenders.items()}, seconds=3)
        if "is-up" in (log := (folder / f"nginx-{ports[1]}.log").read_text()):
            sys.exit(f"nginx fell back to the origin, which spoils the run:\n{log[:1000]}")


if __name__ == "__main__":
    main()
