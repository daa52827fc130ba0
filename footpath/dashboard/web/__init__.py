"""The dashboard's server: routes, signing in, and /metrics."""
