-- KEYS: the lock, and its counter of tokens if it is fenced. ARGV: lease, owner.
local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
if redis.call('exists', lock) == 1 and redis.call('hexists', lock, owner) == 0 then
  return redis.call('pttl', lock)
end
redis.call('hincrby', lock, owner, 1)
redis.call('pexpire', lock, lease)
return KEYS[2] and { redis.call('incr', KEYS[2]) }
