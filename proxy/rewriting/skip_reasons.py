"""Why a page can get no tracker, and the remedy. The log and the dashboard both show these texts."""

SKIP_REASONS = {
    "policy": "its Content-Security-Policy blocks the tracker. Allow 'self' for scripts and connections",
    "charset": "its charset is not ASCII-compatible. Serve it as UTF-8",
    "compression": "its compression could not be read, or inflated too far. Use gzip, Brotli or zstd",
    "no-transform": "its Cache-Control says no-transform. Remove that to have it tracked",
    "AMP": "it is an AMP page, which allows no other scripts",
    "not HTML": "it is labelled as HTML but holds other data",
    "error": "the rewriter failed on it. Please report this, with the page",
}
