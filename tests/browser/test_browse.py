"""`footpath browse`, as a new user runs it."""

import socket
import sqlite3
import sys
import time

import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from mitmproxy.certs import CertStore
from OpenSSL import SSL

from tests.rigs.desktop import Desktop, home_page_of
from tests.rigs.manual import Manual
from tests.rigs.origin import page
from tests.rigs.product import are_gone, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The rig knows the folders of Linux")

SUGGESTION = (
    """document.querySelector("footpath-panel")?.shadowRoot.querySelector('[data-section="next"] a[href]')?.href"""
)
HEADING = "document.querySelector('script[data-footpath]') && document.querySelector('h1')?.textContent"


def value_of(tab, expression):
    try:
        return tab.evaluate(expression)
    except AssertionError:  # Firefox is between pages
        return None


def certificates_in(database):
    """The rows of a trust store. Chromium makes an empty one for an account that has none."""
    table = "nssPublic" if database.name == "cert9.db" else "certificates"
    return sqlite3.connect(database).execute(f"SELECT * FROM {table}").fetchall()


@pytest.mark.parametrize("kind", ["chromium", "firefox"])
def test_one_command_gives_a_first_suggestion_on_a_real_manual(kind, tmp_path, authority, request):
    site, desktop = Manual(authority), Desktop(tmp_path)
    request.addfinalizer(site.close)
    first, began = f"{site.url}/tutorial/", time.monotonic()
    with desktop.browse(first, "--browser", kind, origin_ca=authority.path) as process, desktop.first_tab(kind) as tab:
        suggestion = until(lambda: value_of(tab, SUGGESTION))
        assert time.monotonic() - began < 30
        assert suggestion.startswith(first)
        everything = psutil.Process(process.pid).children(recursive=True)
        tab.close_browser()
        assert process.wait(30) == 0, process.output()
    until(lambda: are_gone(everything))
    stores = [*desktop.home.rglob("cert9.db"), *desktop.home.rglob("ServerCertificate")]
    assert {store.is_relative_to(desktop.data / "browser" / kind) for store in stores if certificates_in(store)} == {
        True
    }


def forge(site, host, chain, data):
    """Have a site show a certificate for `host` from our authority's key, with the chain that the proxy sends."""
    store = CertStore.from_files(data / "authority/mitmproxy-ca.pem", data / "dhparam")
    leaf = store.get_cert(host, [x509.DNSName(host)]).cert.to_pem()
    key = store.default_privatekey.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (data / "forged.pem").write_bytes(key + leaf + chain)
    site.tls.load_cert_chain(data / "forged.pem")


def chain_sent(proxy, host):
    with socket.create_connection(("127.0.0.1", int(proxy.rstrip("/").rpartition(":")[2]))) as plain:
        plain.sendall(f"CONNECT {host}:4 HTTP/1.1\r\n\r\n".encode())
        plain.recv(1000)
        secure = SSL.Connection(SSL.Context(SSL.TLS_CLIENT_METHOD), plain)
        secure.set_connect_state()
        secure.do_handshake()
        chain = secure.get_peer_cert_chain(as_cryptography=True)
    return b"".join(certificate.public_bytes(serialization.Encoding.PEM) for certificate in chain[1:])


@pytest.mark.parametrize("kind", ["chromium", "firefox"])
def test_an_added_site_just_works_and_the_constraints_hold(kind, tmp_path, origin, authority):
    listed, added, unlisted = (origin({"/": page(name)}, authority) for name in ("Listed", "Added", "Unlisted"))
    authority.issue_cert("listed.test").configure_cert(listed.tls)
    authority.issue_cert("added.test").configure_cert(added.tls)
    desktop = Desktop(tmp_path)
    with (
        desktop.browse(f"listed.test:{listed.port}", "--browser", kind, origin_ca=authority.path) as process,
        desktop.first_tab(kind) as tab,
    ):
        until(lambda: value_of(tab, HEADING) == "Listed")
        tab.goto(home := home_page_of(process))
        until(lambda: value_of(tab, "document.querySelector('#set-up:not([open])')?.dataset.result") == "done")
        form = "document.forms.change"
        tab.evaluate(f"[{form}.address.value = 'added.test:{added.port}', setTimeout(() => {form}.submit())]")
        until(lambda: value_of(tab, "!!document.querySelector('[data-result=done] ~ * [data-site^=added]')"))
        for site, name in ((added, "Added"), (listed, "Listed")):
            tab.goto(f"https://{name.lower()}.test:{site.port}/")
            until(lambda name=name: value_of(tab, HEADING) == name)

        # The stolen key passes for its own host at a port that is only tunnelled, and for no other host.
        chain = chain_sent(home, "listed.test")
        for host, passes in (("listed.test", True), ("bank.test", False)):
            forge(unlisted, host, chain, desktop.data)
            ask = f"fetch('https://{host}:{unlisted.port}/', {{mode: 'no-cors'}}).then(() => true, () => false)"
            assert tab.evaluate(ask) is passes
        everything = psutil.Process(process.pid).children(recursive=True)
    until(lambda: are_gone(everything))

    with desktop.browse(origin_ca=authority.path) as process, desktop.first_tab(kind) as tab:
        until(lambda: value_of(tab, HEADING) == "Listed")
        home_page_of(process)
        assert f"https://added.test:{added.port}/" in process.output()
