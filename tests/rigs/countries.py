"""A small database of countries."""

from mmdb_writer import MMDBWriter
from netaddr import IPSet


def write_database(path, record):
    """Write a `.mmdb` file that has `record` for 192.0.2.0/24, and nothing else."""
    writer = MMDBWriter()
    writer.insert_network(IPSet(["192.0.2.0/24"]), record)
    writer.to_db_file(str(path))
    return path
