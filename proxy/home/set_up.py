"""Setting up a person's usual browser: the PAC file, the certificates, and what the page's check asks for."""

import hashlib
import json
from pathlib import Path

from markupsafe import Markup
from mitmproxy import http

from proxy import answers
from proxy.addresses import is_loopback
from proxy.answers import RefusedError
from proxy.forward import SIDE_PORT
from proxy.forward.authority import Authority, authority_for, in_use, stored_authorities
from proxy.forward.people import new_secret
from proxy.forward.trust import linux_commands, macos_commands
from proxy.home import shell
from proxy.home.call import Call

# Under HSTS a site's check fails alike with no proxy and with no trust. These names tell the two apart: they have no
# HSTS, and exist only for a browser that uses the proxy.
CHECK_DOMAIN = ".footpath.invalid"


def _hosts(call: Call) -> list[str]:
    return sorted(served.site.name.strip("[]") for served in call.sites)


def _check_hosts(call: Call) -> list[str]:
    """Return a name that every PAC file of ours sends to the proxy, and one that only the current file does."""
    version = hashlib.sha256(" ".join(_hosts(call)).encode()).hexdigest()[:12]
    return [f"any{CHECK_DOMAIN}", f"v{version}{CHECK_DOMAIN}"]


def _authorities(call: Call) -> list[Authority]:
    return [] if call.shared else in_use(stored_authorities(Path(call.settings.data)), _hosts(call))


async def pac(call: Call) -> http.Response:
    route = json.dumps(f"PROXY {call.request.host_header}; DIRECT")
    script = (
        f"var sites = {json.dumps(_hosts(call))};\n"
        f"var checks = {json.dumps(_check_hosts(call))}; // for the home page\n"
        "function FindProxyForURL(url, host) {\n"
        f'  return sites.concat(checks).indexOf(host) < 0 ? "DIRECT" : {route};\n'
        "}\n"
    )
    return answers.private(script.encode(), "application/x-ns-proxy-autoconfig")


async def certificate(call: Call) -> http.Response:
    for authority in _authorities(call):
        if authority.file.name == call.request.query.get("name"):
            response = answers.private(authority.pem, "application/x-pem-file")
            response.headers["Content-Disposition"] = f'attachment; filename="{authority.file.name}"'
            return response
    raise RefusedError(404, "That certificate is no longer in use. Take the current one from the home page.")


async def part(call: Call) -> Markup:
    authorities = _authorities(call)
    files = {one.name: one.file.name for one in authorities}
    sites = [
        {
            "name": site.name,
            "secure": site.origin.startswith("https:"),
            "local": is_loopback(site.name) or site.name.endswith(".localhost"),
            "file": authority.file.name if (authority := authority_for(site.name, authorities)) else "",
        }
        for site in (served.site for served in call.sites)
    ]
    any_pac, this_pac = _check_hosts(call)
    return shell.render(
        "set_up.html",
        address=f"http://{call.request.host_header}",
        shared=call.shared,
        new_key=new_secret() if call.settings.proxy_password else "",
        authorities=authorities,
        linux=linux_commands(files),
        macos=macos_commands(files),
        check={"port": SIDE_PORT, "anyPac": any_pac, "thisPac": this_pac, "sites": sites},
    )
