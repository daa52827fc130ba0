"""The operator's side: the command line, settings, and the supervisor that runs the proxies and the learner."""
