interface NodeStatus {
  name: string;
  addr: string;
  role: "master" | "replica" | "sentinel";
  master: string | null;
  slots: [number, number][];
  state: "running" | "hung" | "dead";
  linked: boolean | null;
  keys: number;
}

interface LockStatus {
  name: string;
  kind: string;
  node: string | null;
  holders: { owner: string; count: number }[];
  waiters: string[];
  ttl_ms: number | null;
}

interface Overview {
  nodes: NodeStatus[];
  locks: LockStatus[];
  lock_count: number;
  timeline: Data;
}
