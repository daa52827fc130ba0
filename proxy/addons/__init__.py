"""mitmproxy addons, one to a file. `proxy.assembly` puts them in order."""
