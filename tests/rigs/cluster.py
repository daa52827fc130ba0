"""A real Redis Cluster on loopback: three primaries, a replica each, with TLS and an ACL."""

import contextlib
import subprocess

import redis
from redis.crc import key_slot

from recommender.store.redis.local_server import server_program
from tests.rigs import acl
from tests.rigs.front import free_port
from tests.rigs.product import until

PASSWORD = "open-sesame"
_SLOTS = [(0, 5460), (5461, 10922), (10923, 16383)]


class Node:
    def __init__(self, folder, port, bus, authority):
        self.port, self.bus = port, bus
        folder.mkdir()
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := folder / "tls.pem")
        options = (
            f"bind 127.0.0.1, port 0, tls-port {port}, cluster-port {bus}, dir {folder}, appendonly yes, "
            f"tls-cert-file {pem}, tls-key-file {pem}, tls-ca-cert-file {authority.path}, tls-auth-clients no, "
            f"tls-cluster yes, tls-replication yes, requirepass {PASSWORD}, masterauth {PASSWORD}, "
            "cluster-enabled yes, cluster-node-timeout 2000, repl-diskless-sync-delay 0"
        )
        flags = [word for option in options.split(", ") for word in f"--{option}".split(" ", 1)]
        self.process = subprocess.Popen([server_program(), *flags], stdout=subprocess.DEVNULL)
        self.redis = redis.Redis(
            "127.0.0.1", port, password=PASSWORD, ssl=True, ssl_ca_certs=authority.path, protocol=2
        )

    def ask(self, *command):
        with contextlib.suppress(redis.RedisError):
            return self.redis.execute_command(*command)

    def join(self, others):
        assert self.ask("CLUSTER", "MEET", "127.0.0.1", others[0].port, others[0].bus)
        _admit([self], [self, *others])

    def close(self):
        self.process.kill()
        self.process.wait()


class Migration:
    """The move of a key's slot to another node, step by step as `redis-cli --cluster reshard` does it."""

    def __init__(self, key, source, target):
        self.slot, self.source, self.target = key_slot(key.encode()), source, target
        assert target.ask("CLUSTER", "SETSLOT", self.slot, "IMPORTING", source.ask("CLUSTER", "MYID"))
        assert source.ask("CLUSTER", "SETSLOT", self.slot, "MIGRATING", target.ask("CLUSTER", "MYID"))

    def move(self, key):
        assert self.source.ask("MIGRATE", "127.0.0.1", self.target.port, key, 0, 5000, "AUTH", PASSWORD)

    def finish(self):
        while keys := self.source.ask("CLUSTER", "GETKEYSINSLOT", self.slot, 1):
            self.move(*keys)
        owner = self.target.ask("CLUSTER", "MYID")
        for node in (self.target, self.source):
            node.ask("CLUSTER", "SETSLOT", self.slot, "NODE", owner)


def _admit(nodes, everyone):
    """Wait until the nodes are part of a working cluster, and give them Footpath's user."""
    ids = [node.ask("CLUSTER", "MYID") for node in everyone]
    until(lambda: all(one in node.ask("CLUSTER", "NODES") for node in everyone for one in ids))
    until(lambda: all(b"cluster_state:ok" in node.ask("CLUSTER", "INFO") for node in nodes))
    # Without INFO, as under -@dangerous.
    rules = " ".join([*acl.rules(), "-info"]).split()
    assert all(node.ask("ACL", "SETUSER", "footpath", "on", f">{PASSWORD}", *rules) for node in nodes)


@contextlib.contextmanager
def cluster(folder, authority):
    """Yields the URL and the nodes, primaries first."""
    nodes = [Node(folder / f"node-{n}", free_port(), free_port(), authority) for n in range(6)]
    try:
        for number, node in enumerate(nodes):
            until(lambda node=node, number=number: node.ask("CLUSTER", "SET-CONFIG-EPOCH", number + 1))
        for node, slots in zip(nodes, _SLOTS, strict=False):
            assert node.ask("CLUSTER", "ADDSLOTSRANGE", *slots)
        for node in nodes[1:]:
            assert node.ask("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, nodes[0].bus)
        for primary, replica in zip(nodes[:3], nodes[3:], strict=True):
            until(lambda a=primary, b=replica: b.ask("CLUSTER", "REPLICATE", a.ask("CLUSTER", "MYID")))
        until(lambda: all(node.redis.info().get("master_link_status", "up") == "up" for node in nodes))
        until(lambda: all(node.ask("CLUSTER", "NODES").count(b"slave") == 3 for node in nodes))
        _admit(nodes, nodes)
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in nodes[:3])
        yield f"rediss://footpath:{PASSWORD}@{hosts}?ssl_ca_certs={authority.path}", nodes
    finally:
        for node in nodes:
            node.close()
