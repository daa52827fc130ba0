"""The command line, by subject. Each command imports what is heavy only when it runs, so that `--help` is quick."""
