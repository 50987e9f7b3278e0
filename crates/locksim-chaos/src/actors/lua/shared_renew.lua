-- KEYS: the lock, and a reader's own lease. ARGV: lease, the owner's field.
if not redis.call('hget', KEYS[1], ARGV[2]) then return 0 end
for _, key in ipairs(KEYS) do redis.call('pexpire', key, ARGV[1], 'gt') end
return 1
