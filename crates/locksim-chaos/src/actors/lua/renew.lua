-- KEYS: the lock. ARGV: lease, owner.
return redis.call('hexists', KEYS[1], ARGV[2]) == 1 and redis.call('pexpire', KEYS[1], ARGV[1]) or 0
