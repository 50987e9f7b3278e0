import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { Redis } from "ioredis";

export const password = "open-sesame";

interface Address {
  host: string;
  port: number;
}

interface Ready {
  control: string;
  nodes: { addr: string; role: string }[];
}

export interface Locksim {
  addresses(role: string): Address[];
  /** Performs actions that are separated by semicolons. */
  act(actions: string): Promise<void>;
}

function parse(address: string): Address {
  const { hostname, port } = new URL(`redis://${address}`);
  return { host: hostname, port: Number(port) };
}

/** Runs `locksim serve` on free ports and a manual clock until the test ends. */
export async function serve(test: TestContext, topology: string): Promise<Locksim> {
  const binary = process.env.LOCKSIM_BINARY ?? "../../target/debug/locksim";
  const flags = `--port 0 --json --exit-with-stdin --clock manual --password ${password}`;
  const child = spawn(binary, ["serve", "--topology", topology, ...flags.split(" ")]);
  const [line] = await once(createInterface(child.stdout), "line");
  const ready: Ready = JSON.parse(line);
  const control = new Redis({ ...parse(ready.control), password });
  test.after(() => {
    control.disconnect();
    child.stdin.end();
  });
  return {
    addresses: (role) => ready.nodes.filter((n) => n.role === role).map((n) => parse(n.addr)),
    async act(actions) {
      for (const action of actions.split(";")) {
        await control.call("SIM", action);
      }
    },
  };
}
