"""Writing a deployment: Footpath's settings, a systemd unit and a front server's file.

Each file in `files/` works as it is for an example site. Filling it in replaces the example's values.
"""
