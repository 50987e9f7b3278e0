import assert from "node:assert/strict";
import { test } from "node:test";
import { Cluster, Redis } from "ioredis";
import { type Locksim, password, serve } from "./harness.js";

const key = "order:42";
const failovers = [`FAILOVER master:${key}`, `KILL master:${key}; ADVANCE 17s`];
const release = "return redis.call('getdel', KEYS[1])";

const clients: Record<string, (sim: Locksim) => Cluster | Redis> = {
  cluster: (sim) => new Cluster(sim.addresses("master"), { redisOptions: { password } }),
  sentinel: (sim) =>
    new Redis({
      name: "mymaster",
      sentinels: sim.addresses("sentinel"),
      sentinelPassword: password,
      password,
    }),
};

for (const [topology, connect] of Object.entries(clients)) {
  for (const failover of failovers) {
    test(`ioredis keeps its lock: ${topology}, ${failover}`, { timeout: 20_000 }, async (t) => {
      const sim = await serve(t, topology);
      const client = connect(sim);
      t.after(() => client.disconnect());
      assert.equal(await client.set(key, "alice", "EX", 60, "NX"), "OK");

      await sim.act(failover);

      assert.equal(await client.set(key, "bob", "EX", 60, "NX"), null);
      assert.equal(await client.eval(release, 1, key), "alice");
    });
  }
}
