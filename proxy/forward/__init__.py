"""What only forward mode needs."""

# Pages reach Footpath at this port of their own host. It is unassigned, so once the proxy has gone nothing answers
# there, and a page that is still open or cached sends the real site nothing.
SIDE_PORT = 4
