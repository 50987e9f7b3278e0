import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { Cluster, Redis } from "ioredis";

type Ready = { control: string; nodes: { addr: string }[] };
type Finding = { kind: string; severity: string };

/** Runs `locksim serve` for one test, with a clock that moves only when advanced. */
export async function start(t: TestContext) {
  const flags = ["serve", "--port=0", "--json", "--clock=manual", "--exit-with-stdin"];
  const server = spawn(process.env.LOCKSIM_BINARY ?? "locksim", flags, {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const [line] = await once(createInterface(server.stdout), "line");
  const ready: Ready = JSON.parse(line);
  const control = new Redis(ready.control);
  const cluster = new Cluster(ready.nodes.map((node) => node.addr));
  t.after(() => {
    cluster.disconnect();
    control.disconnect();
    server.stdin.end();
  });

  /** Performs an action and returns its answer. */
  const act = async (action: string) => String(await control.call("SIM", action));

  /** Fails unless the kinds of the error findings are exactly these. */
  async function verify(...expected: string[]) {
    const answer = await act("VERIFY");
    const findings: Finding[] = JSON.parse(answer);
    const kinds = findings.filter((f) => f.severity === "error").map((f) => f.kind);
    assert.deepEqual(new Set(kinds), new Set(expected), answer);
  }

  return { cluster, act, verify };
}
