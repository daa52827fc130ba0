"""The view log: appending reports, sealing them into blocks, reading all as one table, and erasing."""
