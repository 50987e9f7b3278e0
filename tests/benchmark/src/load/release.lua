-- Gives up one hold. Answers 1 if that freed the lock, 0 if holds remain, or nil to a stranger.
local lock, channel, owner, publish = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
if redis.call('HEXISTS', lock, owner) == 1 then
  local freed = redis.call('HINCRBY', lock, owner, -1) == 0
  if freed then
    redis.call('DEL', lock)
    redis.call(publish, channel, 'free')
  end
  return freed and 1 or 0
end
