"""mitmproxy addons, one to a file. `proxy.addons.order` puts them in order."""
