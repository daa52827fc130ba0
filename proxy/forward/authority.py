"""Forward mode's certificate authorities. Even if a key were stolen, it could vouch only for the hosts that it names.

Constraints cannot be widened, so hosts that are listed later get a further authority, and the earlier ones stay valid.
"""

import datetime
import ipaddress
import secrets
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from proxy.addresses import parse_address
from recommender.files.writing import replacing
from recommender.packing.sharing import locked

BUNDLE = "footpath-ca.pem"  # the certificates of all listed sites

_LIFE = datetime.timedelta(days=3 * 365)
_RENEW_BEFORE = datetime.timedelta(days=30)
_PEM = serialization.Encoding.PEM


class Authority(NamedTuple):
    key_file: Path
    certificate: x509.Certificate

    @property
    def name(self) -> str:
        return self.certificate.subject.rfc4514_string().removeprefix("CN=")

    @property
    def file(self) -> Path:
        """The certificate alone, since most programs import only the first one of a bundle."""
        return self.key_file.with_name(f"{self.name.lower().replace(' ', '-')}.crt")

    @property
    def pem(self) -> bytes:
        return self.certificate.public_bytes(_PEM)

    @property
    def constraints(self) -> x509.NameConstraints:
        return self.certificate.extensions.get_extension_for_class(x509.NameConstraints).value

    @property
    def hosts(self) -> set[str]:
        names = (name.value for name in self.constraints.permitted_subtrees or ())
        return {name if isinstance(name, str) else str(name.network_address) for name in names} - {"invalid"}

    def covers(self, host: str) -> bool:
        if address := parse_address(host):
            return str(address) in self.hosts
        return any(f".{host.lower()}".endswith(f".{name}") for name in self.hosts)

    def delete(self) -> None:
        self.key_file.unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)


def authority_folder(data: Path) -> Path:
    return data.resolve() / "authority"


def stored_authorities(data: Path) -> list[Authority]:
    """Return them all, the oldest first, so that a newer one never takes over a host."""
    files = authority_folder(data).glob("mitmproxy-ca*.pem")
    found = (Authority(file, x509.load_pem_x509_certificate(file.read_bytes())) for file in files)
    return sorted(found, key=lambda one: (one.certificate.not_valid_before_utc, one.name))


def authority_for(host: str, authorities: Iterable[Authority]) -> Authority | None:
    return next((one for one in authorities if one.covers(host)), None)


def in_use(authorities: Sequence[Authority], hosts: Iterable[str]) -> list[Authority]:
    chosen = [authority_for(host, authorities) for host in hosts]
    return [one for one in authorities if one in chosen]


def ensure_authorities(data: Path, hosts: Collection[str], *, renew: bool = True) -> list[Authority]:
    """Return the authorities of these hosts, with a new one for any that have none."""
    folder = authority_folder(data)
    folder.mkdir(mode=0o700, exist_ok=True)
    (lock := folder / "lock").touch(0o600)
    with locked(lock):
        for one in stored_authorities(data) if renew else ():
            if one.certificate.not_valid_after_utc < datetime.datetime.now(datetime.UTC) + _RENEW_BEFORE:
                one.delete()
        stored = stored_authorities(data)
        if missing := [host for host in hosts if not authority_for(host, stored)]:
            stored.append(_make(folder, missing, stored))
        used = in_use(stored, hosts)
        for one in used:
            _write(one.file, one.pem)
        _write(folder / BUNDLE, b"".join(one.pem for one in used))
    return used


def _make(folder: Path, hosts: Sequence[str], earlier: Sequence[Authority]) -> Authority:
    key, name = ec.generate_private_key(ec.SECP256R1()), _new_name("Footpath")
    # Certificates count whole seconds, and their order must hold within one too.
    after = (one.certificate.not_valid_before_utc + datetime.timedelta(seconds=1) for one in earlier)
    builder = _template(name, key.public_key(), max([_backdated(), *after]))
    certificate = builder.issuer_name(name).add_extension(_constraints(hosts), critical=True).sign(key, hashes.SHA256())
    file = folder / "mitmproxy-ca.pem"
    file = file.with_stem(f"{file.stem}-{secrets.token_hex(4)}") if file.exists() else file
    secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    _write(file, secret + certificate.public_bytes(_PEM))
    return Authority(file, certificate)


class SessionRoot:
    """What the browser of `footpath browse` trusts, since a running browser takes in no further authority.

    It signs only the authorities, each with its constraints. Its key is never written, and ends with this process.
    """

    NAME = "Footpath session"

    def __init__(self) -> None:
        self._key, name = ec.generate_private_key(ec.SECP256R1()), _new_name(self.NAME)
        builder = _template(name, self._key.public_key(), _backdated(), path_length=1)
        self.certificate = builder.issuer_name(name).sign(self._key, hashes.SHA256())

    def chain_for(self, authority: Authority) -> str:
        """Return the PEM certificates that lead from what the authority signs to this root."""
        key = authority.certificate.public_key()
        assert isinstance(key, ec.EllipticCurvePublicKey)
        signed = (
            _template(authority.certificate.subject, key, _backdated())
            .issuer_name(self.certificate.subject)
            .add_extension(authority.constraints, critical=True)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        return (signed.public_bytes(_PEM) + self.certificate.public_bytes(_PEM)).decode()


def _constraints(hosts: Sequence[str]) -> x509.NameConstraints:
    """Permit only these hosts. X.509 leaves open any kind of name that is not listed, so DNS and IP both always are."""
    hosts = sorted(hosts)
    addresses = [x509.IPAddress(ipaddress.ip_network(address)) for address in map(parse_address, hosts) if address]
    # OpenSSL checks a common name like 127.0.0.1 as a DNS name, so that is permitted as one too.
    names = [x509.DNSName(host) for host in hosts if ":" not in host] or [x509.DNSName("invalid")]
    everywhere = [x509.IPAddress(ipaddress.ip_network(network)) for network in ("0.0.0.0/0", "::/0")]
    return x509.NameConstraints([*names, *addresses], None if addresses else everywhere)


def _template(
    name: x509.Name, key: ec.EllipticCurvePublicKey, start: datetime.datetime, path_length: int = 0
) -> x509.CertificateBuilder:
    signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    return (
        x509.CertificateBuilder(None, name, key, x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + _LIFE)
        .add_extension(x509.BasicConstraints(ca=True, path_length=path_length), critical=True)
        .add_extension(signs_only, critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
    )


def _new_name(prefix: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"{prefix} {secrets.token_hex(4)}")])


def _backdated() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=2)


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
