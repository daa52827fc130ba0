import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.x509 import verification
from hypothesis import given, settings
from hypothesis import strategies as st
from mitmproxy.certs import CertStore

from proxy.addresses import parse_address
from proxy.forward import authority as module
from proxy.forward.authority import BUNDLE, SessionRoot, authority_for, ensure_authorities, stored_authorities

HOSTS = ["a.test", "docs.a.test", "aa.test", "b.test", "localhost", "127.0.0.1", "10.1.2.3", "[::1]"]


def verify(host, authority, trusted, chain=""):
    """Sign for `host` with the authority's key, and check that as a client with the `trusted` certificates would."""
    address = parse_address(host)
    name = x509.IPAddress(ipaddress.ip_address(address)) if address else x509.DNSName(host)
    issuer = CertStore.from_files(authority.key_file, authority.key_file.with_name("dhparam"))
    any_extensions = verification.ExtensionPolicy.permit_all().require_present(
        x509.BasicConstraints, verification.Criticality.AGNOSTIC, None
    )
    policy = verification.PolicyBuilder().store(verification.Store(trusted))
    policy = policy.extension_policies(
        ca_policy=any_extensions, ee_policy=verification.ExtensionPolicy.webpki_defaults_ee()
    )
    between = x509.load_pem_x509_certificates(chain.encode()) if chain else []
    return policy.build_server_verifier(name).verify(issuer.get_cert(host, [name]).cert.to_cryptography(), between)


def test_further_hosts_get_a_further_authority(tmp_path):
    [first] = ensure_authorities(tmp_path, ["a.test", "b.test"])
    assert ensure_authorities(tmp_path, ["docs.a.test"]) == [first]
    kept, further = ensure_authorities(tmp_path, ["c.test", "a.test"])
    assert (kept, further.hosts) == (first, {"c.test"})
    folder = first.file.parent
    assert (folder / BUNDLE).read_bytes() == first.file.read_bytes() + further.file.read_bytes()
    assert not [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077]


def test_the_files_of_an_earlier_release_are_taken_over(tmp_path):
    [made] = ensure_authorities(tmp_path, ["a.test"])
    for path in made.file.parent.iterdir():
        if path.name not in ("mitmproxy-ca.pem", BUNDLE):
            path.unlink()
    assert ensure_authorities(tmp_path, ["a.test"]) == [made]
    assert made.file.read_bytes() == made.pem


def test_one_that_will_soon_expire_is_renewed_only_when_asked(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "_LIFE", datetime.timedelta(days=20))
        [old] = ensure_authorities(tmp_path, ["a.test"])
    assert ensure_authorities(tmp_path, ["a.test"], renew=False) == [old]
    assert ensure_authorities(tmp_path, ["a.test"]) == stored_authorities(tmp_path) != [old]
    assert not old.file.exists()


@pytest.mark.parametrize("through_root", [False, True])
def test_it_vouches_for_its_own_hosts_only(tmp_path, through_root):
    [authority], root = ensure_authorities(tmp_path, ["listed.test"]), SessionRoot()
    trust = ([root.certificate], root.chain_for(authority)) if through_root else ([authority.certificate],)
    assert verify("listed.test", authority, *trust)
    for other in ("bank.test", "unlisted.test", "127.0.0.1"):
        with pytest.raises(verification.VerificationError, match=r"name constraint|candidates exhausted"):
            verify(other, authority, *trust)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(st.lists(st.sampled_from(HOSTS), min_size=1, unique=True), max_size=4))
def test_a_host_keeps_its_authority_however_the_list_changes(tmp_path_factory, lists):
    data, first = tmp_path_factory.mktemp("data"), {}
    for hosts in lists:
        ensure_authorities(data, hosts)
        bundle = x509.load_pem_x509_certificates((data / "authority" / BUNDLE).read_bytes())
        for host in hosts:
            authority = authority_for(host, stored_authorities(data))
            assert first.setdefault(host, authority) == authority
            assert verify(host, authority, bundle)
