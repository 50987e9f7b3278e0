-- Takes or re-enters a lock. Answers nil if granted, or else how long the holder's lease has left.
local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
local taken = redis.call('EXISTS', lock) == 1
if taken and redis.call('HEXISTS', lock, owner) == 0 then
  return redis.call('PTTL', lock)
end
redis.call('HINCRBY', lock, owner, 1)
redis.call('PEXPIRE', lock, lease)
