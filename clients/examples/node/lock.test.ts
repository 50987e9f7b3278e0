import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./sim.js";

test("a lease ends when the clock reaches it", async (t) => {
  const { cluster, act, verify } = await start(t);
  assert.equal(await cluster.set("order:42", "alice", "PX", 30_000, "NX"), "OK");

  await act("ADVANCE 29s");
  assert.equal(await cluster.set("order:42", "bob", "PX", 30_000, "NX"), null);
  await act("ADVANCE 1s");
  assert.equal(await cluster.set("order:42", "bob", "PX", 30_000, "NX"), "OK");

  await verify();
});

test("a failover loses a lock that was not replicated", async (t) => {
  const { cluster, act, verify } = await start(t);
  // Until a key has been released as a lock is, it could be a cache entry.
  await act("OBSERVE INCLUDE order:*");
  await act("UNLINK master:order:42");
  assert.equal(await cluster.set("order:42", "alice", "PX", 30_000, "NX"), "OK");

  await act("FAILOVER master:order:42 FORCE");

  assert.equal(await cluster.set("order:42", "bob", "PX", 30_000, "NX"), "OK");
  await verify("two-holders");
});
