-- KEYS: the lock, the queue, the waiters' deadlines.
-- ARGV: lease, owner, the client's time, how long a waiter keeps its place (0: do not queue).
local lock, queue, deadlines = unpack(KEYS)
local lease, owner, now, patience = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local first = redis.call('lindex', queue, 0)
local due = first and tonumber(redis.call('zscore', deadlines, first))
while first and due <= now do
  redis.call('zrem', deadlines, redis.call('lpop', queue))
  first = redis.call('lindex', queue, 0)
  due = first and tonumber(redis.call('zscore', deadlines, first))
end
local is_turn = redis.call('exists', lock) == 0 and (not first or first == owner)
if is_turn or redis.call('hexists', lock, owner) == 1 then
  if first == owner then redis.call('zrem', deadlines, redis.call('lpop', queue)) end
  redis.call('hincrby', lock, owner, 1)
  redis.call('pexpire', lock, lease)
  return false
end
local ttl = redis.call('pttl', lock)
if ttl == -2 then ttl = due - now end
if patience > 0 and redis.call('zadd', deadlines, now + math.max(ttl, 0) + patience, owner) == 1 then
  redis.call('rpush', queue, owner)
end
return ttl
