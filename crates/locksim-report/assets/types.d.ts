/** A time in Unix milliseconds, and the number of an event. */
type Point = [at: number, seq: number];

/** Lanes count the notes, then the nodes, then the owners. Other numbers index `Data.texts`. */
interface Bar {
  lane: number;
  kind: string;
  subject: number | null;
  from: Point;
  to: Point;
}

interface Dot {
  seq: number;
  at: number;
  lane: number;
  kind: number;
  text: number;
  lock?: number;
  calls?: number[];
}

interface Finding {
  kind: string;
  severity: "error" | "warning";
  cause: string | null;
  message: string;
  at: number;
  lanes: number[];
  locks: number[];
  events: number[];
  overlap: [Point, Point] | null;
}

interface Data {
  topology: string;
  seed: string;
  origin: number;
  start: number;
  end: number;
  nodes: string[];
  owners: string[];
  texts: string[];
  bars: Bar[];
  dots: Dot[];
  findings: Finding[];
}

interface Lane {
  index: number;
  name: string;
  group: "notes" | "node" | "owner";
  /** Bars in one row do not overlap. */
  rows: Bar[][];
  dots: Dot[];
  /** The same dots again: everyday ones, and the others by row. */
  traffic: Dot[];
  steps: Dot[][];
}

/** A lane with its place in the chart, in pixels. */
interface Track {
  lane: Lane;
  top: number;
  height: number;
}

/** Neighbours that are too close to tell apart, drawn as one. */
interface Run<T> {
  items: T[];
  left: number;
  right: number;
}

type Choice = { finding: Finding } | { bars: Bar[] } | { dots: Dot[] };
