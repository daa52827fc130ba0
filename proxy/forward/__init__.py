"""What only forward mode needs: its certificate authority."""
