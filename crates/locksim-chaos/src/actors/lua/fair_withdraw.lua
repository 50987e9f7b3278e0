-- KEYS: the queue, the waiters' deadlines. ARGV: owner.
return redis.call('zrem', KEYS[2], ARGV[1]) + redis.call('lrem', KEYS[1], 0, ARGV[1])
