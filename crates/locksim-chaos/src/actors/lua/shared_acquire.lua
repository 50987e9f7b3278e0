-- KEYS: the lock, and a reader's own lease. ARGV: lease, the owner's field, its field as a writer.
local lock, own_lease = unpack(KEYS)
local lease, field, as_writer = tonumber(ARGV[1]), ARGV[2], ARGV[3]
local mode = redis.call('hget', lock, 'mode')
local may_share = mode == 'read' and own_lease
if mode and not may_share and redis.call('hexists', lock, as_writer) == 0 then
  return redis.call('pttl', lock)
end
if not mode then redis.call('hset', lock, 'mode', own_lease and 'read' or 'write') end
redis.call('hincrby', lock, field, 1)
if own_lease then
  redis.call('set', own_lease, 1)
  redis.call('pexpire', own_lease, lease)
end
redis.call('pexpire', lock, math.max(lease, redis.call('pttl', lock)))
return false
