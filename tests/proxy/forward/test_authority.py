import pytest
from cryptography import x509
from cryptography.x509 import verification
from mitmproxy.certs import CertStore

from proxy.forward.authority import ensure_authority


def test_it_is_kept_until_the_sites_change(tmp_path):
    first = ensure_authority(tmp_path, ["a.test", "b.test"])
    assert first.is_new
    assert ensure_authority(tmp_path, ["b.test", "a.test"]) == first._replace(is_new=False)
    assert ensure_authority(tmp_path, ["a.test"]).name != first.name
    folder = first.certificate.parent
    assert not [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077]


def test_it_vouches_for_the_listed_sites_only(tmp_path):
    authority = ensure_authority(tmp_path, ["listed.test"])
    issuer = CertStore.from_store(authority.certificate.parent, "mitmproxy", 2048)
    trust = verification.Store([x509.load_pem_x509_certificate(authority.certificate.read_bytes())])
    any_extensions = verification.ExtensionPolicy.permit_all().require_present(
        x509.BasicConstraints, verification.Criticality.AGNOSTIC, None
    )
    policy = verification.PolicyBuilder().store(trust)
    policy = policy.extension_policies(
        ca_policy=any_extensions, ee_policy=verification.ExtensionPolicy.webpki_defaults_ee()
    )

    def verify(host):
        name = x509.DNSName(host)
        return policy.build_server_verifier(name).verify(issuer.get_cert(host, [name]).cert.to_cryptography(), [])

    assert verify("listed.test")
    with pytest.raises(verification.VerificationError, match="name constraints"):
        verify("bank.test")
