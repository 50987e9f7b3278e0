import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { drawn, MARKUP, openReport, outliveLease, serve } from "./harness.js";

async function edges(locator: Locator): Promise<[number, number]> {
  const box = await locator.boundingBox();
  assert.ok(box);
  return [box.x, box.x + box.width];
}

function assertNear(actual: number, expected: number): void {
  assert.ok(Math.abs(actual - expected) < 4, `${actual} is not at ${expected}`);
}

function lane(page: Page, name: string): Locator {
  return page.locator(".lane", { has: page.getByTitle(name, { exact: true }) });
}

async function tick(page: Page, label: string): Promise<number> {
  const [left, right] = await edges(page.locator(".ruler").getByText(label, { exact: true }));
  return (left + right) / 2;
}

test("a lost hold goes on as a belief, and the overlap is marked", async (t) => {
  const sim = await serve(t);
  await outliveLease(sim);
  const page = await openReport(t, sim);
  assert.deepEqual(await page.locator(".name").allTextContents(), [
    "faults",
    "alice",
    "bob",
    "n1",
    "n2",
  ]);
  for (const [shape, from, to] of [
    [lane(page, "alice").locator(".hold"), "0s", "30s"],
    [lane(page, "alice").locator(".belief"), "30s", "50s"],
    [lane(page, "bob").locator(".hold"), "35s", "55s"],
    [page.locator(".overlap"), "35s", "50s"],
  ] as const) {
    const [left, right] = await edges(shape);
    assertNear(left, await tick(page, from));
    assertNear(right, await tick(page, to));
  }
});

test("a click on a bar leads to the commands behind it", async (t) => {
  const sim = await serve(t);
  await outliveLease(sim);
  const page = await openReport(t, sim);
  await lane(page, "bob").locator(".hold").click();
  await page.getByRole("heading", { name: "bob: holds order, from 35s to 55s (20s)" }).waitFor();
  await page.locator("summary", { hasText: "bob acquired order" }).click();
  await page.getByText("hincrby order bob 1 -> 1").waitFor();
});

test("a finding jumps to its moment, and the buttons zoom", async (t) => {
  const sim = await serve(t);
  await outliveLease(sim);
  await sim.act("ADVANCE 1h; KILL n2; ADVANCE 1h");
  const page = await openReport(t, sim);
  await page.getByLabel("Space events evenly").uncheck();
  const widthAfter = async (name: string | RegExp) => {
    await page.getByRole("button", { name }).click();
    await drawn(page);
    const [left, right] = await edges(page.locator(".overlap"));
    return right - left;
  };
  const near = await widthAfter(/^two-holders/);
  assert.ok(near > 200);
  assertNear((await edges(page.locator(".pin")))[0], await tick(page, "35s"));
  assertNear(await widthAfter("Zoom out"), near / 2);
  assert.ok((await widthAfter("Fit")) < 10);
  assert.deepEqual(await lane(page, "n2").locator(".bar").allTextContents(), [
    "replica of n1",
    "dead",
  ]);
});

test("a deadlock under a clock that stands still shows its waits and its graph", async (t) => {
  const sim = await serve(t);
  await sim.lock("alice", "x");
  await sim.lock("bob", "y");
  for (const [owner, held, wanted] of ["alice x y", "bob y x"].map((words) => words.split(" "))) {
    await sim.act(`TELL ${owner} RENEWS ${held}; TELL ${owner} WAITS ${wanted} FOREVER`);
    await sim.lock(owner, wanted);
  }
  const page = await openReport(t, sim);
  assert.deepEqual(await lane(page, "alice").locator(".bar").allTextContents(), [
    "holds x",
    "waits for y",
  ]);
  const ring = await page.locator(".vertex text").allTextContents();
  assert.match(ring.join(" "), /^(alice y bob x|bob x alice y)$/);
  assert.deepEqual(await page.locator(".edge").allTextContents(), [
    "waits for",
    "held by",
    "waits for",
    "held by",
  ]);
});

test("names stay text", async (t) => {
  const sim = await serve(t);
  const name = Buffer.concat([Buffer.from(`${MARKUP}订单\u202e\x1b`), Buffer.from([0xff])]);
  await sim.lock(name, name);
  await sim.act("ADVANCE 31s");
  await sim.unlock(name, name);
  const page = await openReport(t, sim);
  const shown = `${MARKUP}订单\\u{202e}\\u{1b}\\xff`;
  assert.deepEqual(await page.locator(".owner .name").allTextContents(), [shown]);
  assert.equal(await page.locator(".lane .hold").textContent(), `holds ${shown}`);
  assert.ok((await page.locator(".finding").textContent())?.includes(shown));
  assert.equal(await page.locator("img").count(), 0);
});

test("a run with no events still has its nodes", async (t) => {
  const page = await openReport(t, await serve(t));
  assert.equal(await page.locator(".badge").textContent(), "no findings");
  assert.deepEqual(await page.locator(".lane .bar").allTextContents(), ["master", "replica of n1"]);
});

test("100,000 events take few elements, and each can be reached", async (t) => {
  const sim = await serve(t);
  for (let round = 0; round < 50; round++) {
    const [key, batch] = [`job-${round}`, sim.node.pipeline()];
    for (let index = 0; index < 1000; index++) {
      batch.set(key, `owner-${index % 2 ? index : "busy"}`, "PX", 9000, "NX").del(key);
    }
    await batch.exec();
    await sim.act("ADVANCE 1s");
  }
  const page = await openReport(t, sim);
  assert.match(String(await page.locator("header p").textContent()), /100,0\d\d events/);
  assert.ok((await page.locator("*").count()) < 5000);
  await page.getByLabel("Filter").fill("owner-777");
  await drawn(page);
  await lane(page, "owner-777").locator(".dot").last().click();
  await page.locator(".details").getByText("owner-777 released job-49").waitFor();
});
