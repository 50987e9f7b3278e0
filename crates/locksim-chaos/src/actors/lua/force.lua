-- KEYS: the lock, its channel. ARGV: the command that publishes.
return redis.call('del', KEYS[1]) == 1 and redis.call(ARGV[1], KEYS[2], 0)
