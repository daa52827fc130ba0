"""The printed instructions for setting up a browser for forward mode, and for undoing that."""

import shlex
import sys
from collections.abc import Sequence

from proxy.forward.authority import Authority
from recommender.site import Site


def lines(address: str, sites: Sequence[Site], authority: Authority, has_password: bool) -> list[str]:
    path, name = shlex.quote(str(authority.certificate)), shlex.quote(authority.name)
    if sys.platform == "darwin":
        trust = f"security add-trusted-cert -p ssl -k ~/Library/Keychains/login.keychain-db {path}"
        remove = f"security delete-certificate -t -c {name}"
    else:
        trust = f"certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n {name} -i {path}"
        remove = f"certutil -d sql:$HOME/.pki/nssdb -D -n {name}"
    return [
        f"Sites      {' '.join(site.origin + site.home for site in sites)}",
        f"Proxy      {address}" + ("  (user footpath, with your proxy password)" if has_password else ""),
        f"PAC        {address}/_footpath/proxy.pac  (sends only these sites to the proxy)",
        f"For HTTPS, trust this {'new ' if authority.is_new else ''}certificate. It can vouch for these sites only.",
        f"  File     {authority.certificate}",
        f"  Trust    {trust}",
        f"  Remove   {remove}",
        f"  Firefox  Settings, View Certificates, Authorities: import the file, and later delete {name}",
    ]
