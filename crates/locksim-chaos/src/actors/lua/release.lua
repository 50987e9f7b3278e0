-- KEYS: the lock, this request's receipt, the channel, and the queue if the lock is fair.
-- ARGV: lease, owner, the command that publishes.
local lock, receipt, channel, queue = unpack(KEYS)
local lease, owner, publish = unpack(ARGV)
if redis.call('get', receipt) then return 1 end
if redis.call('hexists', lock, owner) == 0 then return false end
if redis.call('hincrby', lock, owner, -1) > 0 then
  redis.call('pexpire', lock, lease)
else
  redis.call('del', lock)
  local first = queue and redis.call('lrange', queue, 0, 0)[1]
  redis.call(publish, first and channel .. ':' .. first or channel, 0)
end
redis.call('set', receipt, 1, 'px', 20000)
return 1
