"""Forward mode's certificate authority. Even if its key were stolen, it could vouch only for the listed sites."""

import datetime
import ipaddress
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from proxy.addresses import parse_address
from recommender.files.writing import replacing

_LIFE = datetime.timedelta(days=3 * 365)
_RENEW_BEFORE = datetime.timedelta(days=30)


class Authority(NamedTuple):
    certificate: Path
    name: str
    is_new: bool


def authority_folder(data: Path) -> Path:
    return data.resolve() / "authority"


def ensure_authority(data: Path, hosts: Sequence[str]) -> Authority:
    """Return the authority for exactly these hosts, made anew if need be. The old key is overwritten."""
    folder = authority_folder(data)
    folder.mkdir(mode=0o700, exist_ok=True)
    # mitmproxy looks for the key under this name.
    private, public = folder / "mitmproxy-ca.pem", folder / "footpath-ca.pem"
    constraints = _constraints(hosts)
    certificate = x509.load_pem_x509_certificate(private.read_bytes()) if private.exists() else None
    is_new = False
    if certificate is None or not _still_fits(certificate, constraints):
        key = ec.generate_private_key(ec.SECP256R1())
        certificate, is_new = _certificate(key, constraints), True
        secret = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        with replacing(private) as file:
            file.write(secret + certificate.public_bytes(serialization.Encoding.PEM))
    with replacing(public) as file:
        file.write(certificate.public_bytes(serialization.Encoding.PEM))
    return Authority(public, certificate.subject.rfc4514_string().removeprefix("CN="), is_new)


def _still_fits(certificate: x509.Certificate, constraints: x509.NameConstraints) -> bool:
    lasts = certificate.not_valid_after_utc > datetime.datetime.now(datetime.UTC) + _RENEW_BEFORE
    return lasts and any(extension.value == constraints for extension in certificate.extensions)


def _constraints(hosts: Sequence[str]) -> x509.NameConstraints:
    """Permit only these hosts. X.509 leaves open any kind of name that is not listed, so DNS and IP both always are."""
    hosts = sorted(hosts)
    addresses = [x509.IPAddress(ipaddress.ip_network(address)) for address in map(parse_address, hosts) if address]
    # OpenSSL checks a common name like 127.0.0.1 as a DNS name, so that is permitted as one too.
    names = [x509.DNSName(host) for host in hosts if ":" not in host] or [x509.DNSName("invalid")]
    everywhere = [x509.IPAddress(ipaddress.ip_network(network)) for network in ("0.0.0.0/0", "::/0")]
    return x509.NameConstraints([*names, *addresses], None if addresses else everywhere)


def _certificate(key: ec.EllipticCurvePrivateKey, constraints: x509.NameConstraints) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Footpath {secrets.token_hex(4)}")])
    now = datetime.datetime.now(datetime.UTC)
    signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    return (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=2))
        .not_valid_after(now + _LIFE)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(constraints, critical=True)
        .add_extension(signs_only, critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
