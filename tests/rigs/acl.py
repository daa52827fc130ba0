"""The Redis commands that Footpath uses, also inside its scripts. The manual's ACL is made from these lists."""

NEEDED = (
    "ping select scan type ttl pttl exists expire pexpire persist del unlink get getdel set incr incrby",
    "hget hmget hgetall hkeys hvals hlen hexists hscan hset hdel hincrby sadd srem sismember smembers",
    "zadd zcard zscore zmscore zrange zscan zrem zpopmin zremrangebyrank zremrangebyscore",
    "xadd xlen xrange xrevrange xtrim eval evalsha script|load",
)
FOR_A_CLUSTER = "cluster|slots command asking"
# Footpath does without these, at a cost that the manual gives.
OPTIONAL = "info wait config|get bgrewriteaof bgsave"


def rules() -> list[str]:
    """Lines of arguments for ACL SETUSER that allow these commands on Footpath's keys, and nothing else."""
    allowed = (" ".join(f"+{name}" for name in line.split()) for line in (*NEEDED, FOR_A_CLUSTER, OPTIONAL))
    return ["~footpath:* -@all", *allowed]
