-- KEYS: the lock, this request's receipt, the channel, the stem of the readers' leases.
-- ARGV: lease, the owner's field, the command that publishes.
local lock, receipt, channel, stem = unpack(KEYS)
local field, publish = ARGV[2], ARGV[3]
if redis.call('get', receipt) then return 1 end
if not redis.call('hget', lock, 'mode') or redis.call('hexists', lock, field) == 0 then
  return false
end
if redis.call('hincrby', lock, field, -1) == 0 then
  redis.call('hdel', lock, field)
  local mode
  for _, other in ipairs(redis.call('hkeys', lock)) do
    if other:sub(-6) == ':write' then
      mode = 'write'
    elseif redis.call('exists', stem .. other) == 1 then
      mode = mode or 'read'
    end
  end
  if mode then redis.call('hset', lock, 'mode', mode) else redis.call('del', lock) end
  if not mode or field:sub(-6) == ':write' then redis.call(publish, channel, 0) end
end
redis.call('set', receipt, 1, 'px', 20000)
return 1
