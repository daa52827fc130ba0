"""The configuration for Caddy or nginx, made by filling in the examples in `files/`."""

import re
import socket
import ssl
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ada_url import URL

from footpath.doctor.page import is_private
from recommender.errors import FootpathError
from recommender.site import Site, port_of


@dataclass(frozen=True)
class Front:
    site: Site
    footpath: str  # HOST:PORT
    tls_name: str = ""  # that on the certificate of an HTTPS origin
    origin_ca: str = ""
    certificate: tuple[Path, Path] | None = None  # with its key
    beside: bool = False  # the public address is then Footpath's own, and no page passes through it

    @property
    def public(self) -> URL:
        return URL(self.site.public)

    @property
    def origin_is_secure(self) -> bool:
        return self.site.origin.startswith("https:")

    @property
    def origin(self) -> str:
        url = URL(self.site.origin)
        return quoted(f"{url.hostname}:{port_of(url)}")

    @property
    def has_own_authority(self) -> bool:
        """Whether Caddy signs the certificate itself, since no public authority would for such a name."""
        return self.certificate is None and is_private(self.site.public)


def caddyfile(front: Front) -> str:
    tls = "tls internal" if front.has_own_authority else "# Caddy gets and renews the certificate by itself."
    to_site = []
    if front.origin_is_secure:
        to_site = ["tls", f"tls_server_name {quoted(front.tls_name)}", "versions 1.1"]
        to_site += [f"tls_trusted_ca_certs {quoted(front.origin_ca)}"] if front.origin_ca else []
    changes = {
        "https://www.example.org": quoted(front.site.public),
        "# tls": f"tls {' '.join(map(quoted, front.certificate))}" if front.certificate else tls,
        "\t\t\t\t# tls to the site\n": "".join(f"\t\t\t\t{line}\n" for line in to_site),
        "127.0.0.1:8080": quoted(front.footpath),
        "127.0.0.1:3000": front.origin,
    }
    text = fill_in("Caddyfile-beside" if front.beside else "Caddyfile", changes)
    if front.certificate and not front.public.port:
        # For a certificate that it does not manage, Caddy's own redirect comes after the welcome page on port 80.
        host = quoted(front.public.hostname)
        text += f"\nhttp://{host} {{\n\tredir https://{host}{{uri}} 308\n}}\n"
    return text


def nginx_file(front: Front) -> str:
    host, port = quoted(front.public.hostname), front.public.port
    live = Path("/etc/letsencrypt/live", front.public.hostname)
    certificate, key = front.certificate or (live / "fullchain.pem", live / "privkey.pem")
    text = example("nginx.conf")
    redirect = text[text.index("server {\n    listen 80;") : text.index("server {\n    listen 443")]
    changes = {
        text[: text.index("# Only pages")]: "# nginx in front of Footpath and your site.\n#\n",
        "www.example.org": host,
        "127.0.0.1:8080": quoted(front.footpath),
        "127.0.0.1:3000": front.origin,
        "/etc/ssl/site/fullchain.pem": quoted(certificate),
        "/etc/ssl/site/key.pem": quoted(key),
        "  # CHANGE\n": "\n",
        "# CHANGE: ": "# ",
    }
    if port:  # a redirect from port 80 belongs to whoever has port 443
        changes |= {redirect: "", "listen 443": f"listen {port}", "listen [::]:443": f"listen [::]:{port}"}
    if not _has_ipv6():  # nginx would not start
        changes |= {"    listen [::]:80;\n": "", "    listen [::]:443 ssl http2;\n": ""}
    if front.origin_is_secure:
        authorities = front.origin_ca or ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt"
        lines = ["server_name on", f"name {quoted(front.tls_name)}", "verify on", "verify_depth 4"]
        lines.append(f"trusted_certificate {quoted(authorities)}")
        checks = "".join(f"\n        proxy_ssl_{line};" for line in lines)
        changes["http://footpath_origin;"] = "https://footpath_origin;" + checks
    text = fill_in("nginx.conf", changes)
    if front.beside:  # the same servers, with only Footpath's own routes
        routes = fill_in("nginx-script-tag.conf", {"127.0.0.1:8080": quoted(front.footpath), "# CHANGE: ": "# "})
        block = "location / { return 404; }\n\n" + routes[routes.index("location ^~") :]
        servers = text[text.index("server {\n") : text.index("    ssl_session_cache")]
        return f"{servers}\n{textwrap.indent(block, '    ')}}}\n"
    return text


def _has_ipv6() -> bool:
    try:
        socket.socket(socket.AF_INET6).close()
    except OSError:
        return False
    return True


def example(name: str) -> str:
    return (Path(__file__).with_name("files") / name).read_text()


def fill_in(name: str, changes: Mapping[str, str]) -> str:
    """Return the file with each example replaced. All go in one pass, so no new value is taken for an example."""
    examples = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(examples, lambda found: changes[found[0]], example(name))


def quoted(value: object) -> str:
    """Return a host or a path as one word, in the way that nginx, Caddy, systemd and a shell all read."""
    if not re.fullmatch(r"[\w@+,./:\[\] -]+", text := str(value)):
        raise FootpathError(f"{text!r} has a character that a server's file cannot hold safely. Use a plainer name.")
    return f'"{text}"' if " " in text else text
