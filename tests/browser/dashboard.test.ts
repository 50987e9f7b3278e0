import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { MARKUP, open, openTab, outliveLease, serve } from "./harness.js";

function shows(page: Page, table: string, row: RegExp): Promise<void> {
  return page.getByRole("table", { name: table }).getByRole("row", { name: row }).waitFor();
}

function press(page: Page, name: string): Promise<void> {
  return page.getByRole("button", { name, exact: true }).click();
}

/** An empty page that is served from another port. */
async function otherSite(t: TestContext): Promise<Page> {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const page = await openTab(t);
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  return page;
}

test("the buttons fail over, kill and heal", async (t) => {
  const page = await open(t, (await serve(t)).dashboardUrl);
  await shows(page, "Nodes", /^n1 .* master running 0–16383/);
  await press(page, "Fail over n1");
  await shows(page, "Nodes", /^n2 .* master running 0–16383/);
  await press(page, "Kill n1");
  await shows(page, "Nodes", /^n1 .* replica of n2 dead/);
  await press(page, "Heal");
  await shows(page, "Nodes", /^n1 .* replica of n2 running/);
});

test("locks show their holders, waiters and leases as the clock advances", async (t) => {
  const sim = await serve(t);
  const page = await open(t, sim.dashboardUrl);
  await sim.lock(`${MARKUP}\x1b`, "order");
  await sim.act("TELL bob WAITS order FOREVER");
  await sim.lock("bob", "order");
  await shows(page, "Locks", /^order .* n1 <\/script>.*>\\u\{1b\} bob 30s$/);
  await page.getByLabel("Duration").fill("12s");
  await press(page, "Advance");
  await shows(page, "Locks", / bob 18s$/);
  assert.equal(await page.locator("img").count(), 0);
});

test("findings and the timeline follow the cluster, and can be saved", async (t) => {
  const sim = await serve(t);
  const page = await open(t, sim.dashboardUrl);
  await page.getByText("no findings").waitFor();
  await outliveLease(sim);
  await page.getByRole("button", { name: /^lost-lock/ }).click();
  await page.locator(".details").getByText("alice failed to release order").waitFor();
  await page.locator(".overlap").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save report")]);
  assert.equal(await readFile(await download.path(), "utf8"), await sim.act("REPORT"));
  await sim.act("RESET");
  await page.getByText("no findings").waitFor();
  await page.locator(".overlap").waitFor({ state: "detached" });
});

test("a refused action and a stopped server are reported", async (t) => {
  const sim = await serve(t);
  const page = await open(t, sim.dashboardUrl);
  await page.getByLabel("Action").fill("KILL n9");
  await press(page, "Run");
  await page
    .getByRole("alert")
    .getByText(/n9.*n1, n2/)
    .waitFor();
  sim.stop();
  await page.getByText("disconnected").waitFor();
});

test("nothing shows until the password is given", async (t) => {
  const page = await open(t, (await serve(t, "芝麻 sesame")).dashboardUrl);
  await page.getByLabel("Password").fill("guess");
  await press(page, "Open");
  await page.getByText("the password is wrong").waitFor();
  assert.equal(await page.locator("td").count(), 0);
  await page.getByLabel("Password").fill("芝麻 sesame");
  await press(page, "Open");
  await shows(page, "Nodes", /^n1 .* master/);
});

test("another site can neither read, drive nor frame it", async (t) => {
  const sim = await serve(t);
  const page = await otherSite(t);
  const outcomes = await page.evaluate(async (url) => {
    const call = {
      method: "POST",
      body: '{"action":"KILL n1"}',
      headers: { "content-type": "application/json" },
    };
    const tries = ["state", "act"].flatMap((path) => [
      fetch(url + path, call),
      fetch(url + path, { ...call, mode: "no-cors" }),
    ]);
    const frame = document.body.appendChild(
      Object.assign(document.createElement("iframe"), { src: url }),
    );
    await new Promise((loaded) => frame.addEventListener("load", loaded));
    return (await Promise.allSettled(tries)).map((outcome) => outcome.status);
  }, sim.dashboardUrl);
  assert.deepEqual(outcomes, Array(4).fill("rejected"));
  assert.match(page.frames()[1].url(), /^chrome-error:/);
  assert.doesNotMatch(await sim.act("HISTORY"), /KILL/);
});

test("another site cannot send commands to a node", async (t) => {
  const sim = await serve(t);
  await sim.node.set("k", "kept");
  const page = await otherSite(t);
  await page.evaluate(async (url) => {
    const post = fetch(url, { method: "POST", mode: "no-cors", body: "\r\nSET k changed\r\n" });
    await Promise.allSettled([
      post,
      fetch(url, { method: "FLUSHALL" }),
      fetch(url, { mode: "no-cors" }),
    ]);
  }, sim.nodeUrl);
  assert.match(await sim.act("HISTORY"), /"disconnected"/);
  assert.equal(await sim.node.get("k"), "kept");
});
