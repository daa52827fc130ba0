"""Running Footpath: the supervisor, and the entry point of each process that it starts."""
