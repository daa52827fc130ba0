"""What only forward mode needs: its certificate authority, and where it may connect."""
