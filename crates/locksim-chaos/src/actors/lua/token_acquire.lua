-- KEYS: the lock, its counter of fencing tokens. ARGV: token, lease.
return redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) and redis.call('incr', KEYS[2])
