"""From the tracker's reports to the view log: who sent them, how many are allowed, and storing them safely."""
