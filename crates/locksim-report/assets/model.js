// The data, sorted into lanes.

const MAX_ROWS = 6;
/** Kinds of event that are clients' everyday traffic. */
const TRAFFIC = new Set([
  "command",
  "removed",
  "arrived",
  "connected",
  "disconnected",
  "awaits-replicas",
  "muted",
  "unmuted",
]);

/** @param {Point} a @param {Point} b */
function comparePoints(a, b) {
  return a[0] - b[0] || a[1] - b[1];
}

/**
 * The first index below `length` that `isBefore` rejects.
 * @param {number} length
 * @param {(index: number) => boolean} isBefore
 */
function bisect(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One lock stays in one row where it can. @param {Bar[][]} rows @param {Bar} bar */
function pack(rows, bar) {
  const free = rows.filter((row) => comparePoints(row[row.length - 1].to, bar.from) <= 0);
  const row = free.find((row) => row[row.length - 1].subject === bar.subject) ?? free[0];
  if (row || rows.length === MAX_ROWS) (row ?? rows[MAX_ROWS - 1]).push(bar);
  else rows.push([bar]);
}

/** The row whose latest bar is of the same lock, or else the first. @param {Dot} dot @param {Bar[][]} rows */
function rowOf({ at, seq, lock }, rows) {
  const row =
    lock === undefined
      ? 0
      : rows.findIndex((bars) => {
          const next = bisect(
            bars.length,
            (index) => comparePoints(bars[index].from, [at, seq]) <= 0,
          );
          return bars[next - 1]?.subject === lock;
        });
  return Math.max(row, 0);
}

class Model {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {Lane[]} */
    this.lanes = ["faults", ...data.nodes, ...data.owners].map((name, index) => {
      const group = index > data.nodes.length ? "owner" : index > 0 ? "node" : "notes";
      return { index, name, group, rows: [], dots: [], traffic: [], steps: [] };
    });
    for (const bar of data.bars.toSorted((a, b) => comparePoints(a.from, b.from))) {
      pack(this.lanes[bar.lane].rows, bar);
    }
    for (const dot of data.dots) this.file(dot);
    /** The events that tell the story. */
    this.steps = data.dots.filter((dot) => !this.isTraffic(dot));
  }

  /** @param {Dot} dot */
  file(dot) {
    const lane = this.lanes[dot.lane];
    lane.dots.push(dot);
    const row = rowOf(dot, lane.rows);
    lane.steps[row] ??= [];
    (this.isTraffic(dot) ? lane.traffic : lane.steps[row]).push(dot);
  }

  /** @param {number | null | undefined} index */
  text(index) {
    return this.data.texts[index ?? -1] ?? "";
  }

  /** @param {Dot} dot */
  isTraffic(dot) {
    return TRAFFIC.has(this.text(dot.kind));
  }

  /** @param {Dot} dot */
  isFault(dot) {
    const isHarmless = /^(ADVANCE|CLOCK|OBSERVE|TELL|ON) /.test(this.text(dot.text));
    return ["action", "rule"].includes(this.text(dot.kind)) && !isHarmless;
  }

  /** @param {number} at */
  time(at) {
    return span(at - this.data.origin);
  }

  /** An event, then what it meant for locks. @param {number} seq */
  dotsOf(seq) {
    const { dots } = this.data;
    const firstFrom = (/** @type {number} */ least) =>
      bisect(dots.length, (i) => dots[i].seq < least);
    return dots.slice(firstFrom(seq), firstFrom(seq + 1));
  }

  /** @param {Bar} bar */
  dotsIn(bar) {
    const { dots, group } = this.lanes[bar.lane];
    return dots.filter(
      (dot) =>
        (group === "owner" ? (dot.lock ?? bar.subject) === bar.subject : !this.isTraffic(dot)) &&
        comparePoints(bar.from, [dot.at, dot.seq]) <= 0 &&
        comparePoints([dot.at, dot.seq], bar.to) <= 0,
    );
  }

  /** @param {Bar} bar */
  caption(bar) {
    const subject = this.text(bar.subject);
    /** @type {Record<string, string>} */
    const captions = {
      hold: `holds ${subject}`,
      belief: `believes it holds ${subject}`,
      wait: `waits for ${subject}`,
      deposed: "replaced, unawares",
      replica: `replica of ${subject}`,
      unlinked: `cut off from ${subject}`,
    };
    return captions[bar.kind] ?? bar.kind;
  }

  /**
   * The lanes to show: owners in findings first, and nodes above a crowd of owners.
   * @param {string} filter part of an owner's or a lock's name
   */
  arrange(filter) {
    const accused = new Set(this.data.findings.flatMap((finding) => finding.lanes));
    const matches = (/** @type {Lane} */ lane) =>
      lane.name.includes(filter) || lane.dots.some((dot) => this.text(dot.lock).includes(filter));
    const owners = this.lanes
      .filter((lane) => lane.group === "owner" && matches(lane))
      .sort((a, b) => Number(accused.has(b.index)) - Number(accused.has(a.index)));
    const nodes = this.lanes.filter((lane) => lane.group === "node");
    return [this.lanes[0]].concat(...(owners.length > 10 ? [nodes, owners] : [owners, nodes]));
  }
}
