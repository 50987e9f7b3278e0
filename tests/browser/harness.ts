import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { Redis } from "ioredis";
import { chromium, type Page } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

const ACQUIRE = `
  if redis.call('exists', KEYS[1]) == 1 and redis.call('hexists', KEYS[1], ARGV[1]) == 0 then
    return redis.call('pttl', KEYS[1])
  end
  redis.call('hincrby', KEYS[1], ARGV[1], 1)
  redis.call('pexpire', KEYS[1], 30000)`;
const RELEASE = `
  if redis.call('hexists', KEYS[1], ARGV[1]) == 0 then return nil end
  if redis.call('hincrby', KEYS[1], ARGV[1], -1) > 0 then return 0 end
  return redis.call('del', KEYS[1])`;

type Name = string | Buffer;

export interface Locksim {
  /** A client of n1, which serves every slot at first. */
  node: Redis;
  nodeUrl: string;
  dashboardUrl: string;
  /** Performs actions that are separated by semicolons, and returns the last answer. */
  act(actions: string): Promise<string>;
  lock(owner: Name, key: Name): Promise<unknown>;
  unlock(owner: Name, key: Name): Promise<unknown>;
  stop(): void;
}

/** Runs `locksim serve` on free ports and a manual clock until the test ends. */
export async function serve(test: TestContext, password = ""): Promise<Locksim> {
  const binary = process.env.LOCKSIM_BINARY ?? "../../target/debug/locksim";
  const flags = "serve --port 0 --dashboard 0 --masters 1 --json --exit-with-stdin --clock manual";
  const child = spawn(binary, [...flags.split(" "), "--include", "*", "--password", password]);
  const ready = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
  const connect = (addr: string) =>
    new Redis(`redis://${addr}`, { password, retryStrategy: () => null });
  const [control, node] = [connect(ready.control), connect(ready.nodes[0].addr)];
  const stop = () => {
    for (const client of [control, node]) client.disconnect();
    child.stdin.end();
  };
  test.after(stop);
  return {
    node,
    nodeUrl: `http://${ready.nodes[0].addr}/`,
    dashboardUrl: `http://${ready.dashboard}/`,
    async act(actions) {
      const answers = actions.split(";").map((action) => control.call("SIM", action));
      return String((await Promise.all(answers)).at(-1));
    },
    lock: (owner, key) => node.eval(ACQUIRE, 1, key, owner),
    unlock: (owner, key) => node.eval(RELEASE, 1, key, owner),
    stop,
  };
}

export async function openTab(test: TestContext): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(20_000);
  test.after(() => page.close());
  return page;
}

/** The test fails if the page throws, or asks for anything that is not under `url`. */
export async function open(test: TestContext, url: string): Promise<Page> {
  const page = await openTab(test);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  test.after(() => assert.deepEqual(faults, []));
  await page.goto(url);
  return page;
}

export async function openReport(test: TestContext, sim: Locksim): Promise<Page> {
  const directory = await mkdtemp(join(tmpdir(), "locksim-"));
  test.after(() => rm(directory, { recursive: true }));
  const file = join(directory, "report.html");
  await writeFile(file, await sim.act("REPORT"));
  const page = await open(test, pathToFileURL(file).href);
  await drawn(page);
  return page;
}

/** Waits until the chart shows what it was last told. */
export async function drawn(page: Page): Promise<void> {
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** Alice's lease ends at 30s, Bob takes the lock at 35s, and Alice unlocks at 50s. */
export async function outliveLease(sim: Locksim): Promise<void> {
  await sim.lock("alice", "order");
  await sim.act("ADVANCE 35s");
  await sim.lock("bob", "order");
  await sim.act("ADVANCE 15s");
  await sim.unlock("alice", "order");
  await sim.act("ADVANCE 5s");
  await sim.unlock("bob", "order");
}

export const MARKUP = `</script><!--<img src=x onerror="document.title='run'">`;
