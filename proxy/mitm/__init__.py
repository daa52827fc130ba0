"""All that reaches below the addon API of mitmproxy, which is why its minor version is pinned."""
