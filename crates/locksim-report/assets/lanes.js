// Drawing one lane. Its elements are bounded by its width, however many events it has.

const ROW_HEIGHT = { notes: 20, node: 26, owner: 32 };
const NOTE_ROWS = 2;
const LANE_PADDING = 4;
const MERGE_PIXELS = 4;
/** The events that stand out from a crowd. */
const ALARMING = new Set(["lose", "miss-renewal", "miss-release", "promoted", "process", "wiped"]);

/** @param {Lane} lane */
function laneHeight(lane) {
  const rows = lane.group === "notes" ? NOTE_ROWS : Math.max(1, lane.rows.length);
  return rows * ROW_HEIGHT[lane.group] + 2 * LANE_PADDING;
}

/**
 * Groups the items in view, which are in order, where they are narrow and touch.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => [number, number]} extent in pixels
 * @param {number} width
 */
function runsOf(items, extent, width) {
  /** @type {Run<T>[]} */
  const runs = [];
  /** @type {Run<T> | undefined} */
  let crowd;
  for (const item of items) {
    const [left, right] = extent(item);
    if (left > width) break;
    if (right < 0) continue;
    const isNarrow = right - left < MERGE_PIXELS;
    const last = crowd ?? runs.at(-1);
    if (
      last &&
      (right <= last.right - MERGE_PIXELS ||
        (crowd && isNarrow && left - last.right < MERGE_PIXELS))
    ) {
      last.items.push(item);
      last.right = Math.max(last.right, right);
    } else {
      runs.push({ items: [item], left: Math.max(left, -8), right: Math.min(right, width + 8) });
      crowd = isNarrow ? runs.at(-1) : undefined;
    }
  }
  return runs;
}

class LanePainter {
  /** @param {Model} model @param {Viewport} viewport @param {WeakMap<Element, Choice>} choices */
  constructor(model, viewport, choices) {
    this.model = model;
    this.viewport = viewport;
    this.choices = choices;
  }

  /** @param {Lane} lane */
  paint(lane) {
    if (lane.group === "notes") return this.flags(lane);
    const topOf = (/** @type {number} */ row) => LANE_PADDING + row * ROW_HEIGHT[lane.group];
    return [
      ...lane.rows.flatMap((bars, row) => this.bars(bars, topOf(row))),
      ...this.dotRuns(lane.traffic).map((run) => this.dot(run, "traffic")),
      ...lane.steps.flatMap((dots, row) =>
        this.dotRuns(dots).map((run) => this.step(run, topOf(row + 1))),
      ),
    ];
  }

  /** @param {Bar[]} bars @param {number} top */
  bars(bars, top) {
    const { viewport, model } = this;
    const runs = runsOf(
      bars,
      (bar) => [viewport.pixel(bar.from), viewport.pixel(bar.to)],
      viewport.width,
    );
    return runs.map(({ items, left, right }) => {
      const [first] = items;
      const caption = items.length > 1 ? counted(items.length, "span") : model.caption(first);
      const kind = items.some((bar) => bar.kind === "hold") ? "hold" : first.kind;
      const element = make(
        "div",
        `bar ${kind}`,
        right - left > 40 ? make("span", "", caption) : "",
      );
      element.title = caption;
      this.choices.set(element, { bars: items });
      return place(element, { left, top, width: Math.max(right - left, 2) });
    });
  }

  /** @param {Dot[]} dots */
  dotRuns(dots) {
    const extent = (/** @type {Dot} */ dot) => {
      const pixel = this.viewport.pixel([dot.at, dot.seq]);
      return /** @type {[number, number]} */ ([pixel, pixel]);
    };
    return runsOf(dots, extent, this.viewport.width);
  }

  /** @param {Run<Dot>} run @param {string} className */
  dot({ items, left, right }, className) {
    const element = make("div", className);
    element.title =
      items.length > 1 ? counted(items.length, "event") : this.model.text(items[0].text);
    this.choices.set(element, { dots: items });
    return place(element, { left, width: right - left });
  }

  /** @param {Run<Dot>} run @param {number} top */
  step(run, top) {
    const kindOf = (/** @type {Dot} */ dot) => this.model.text(dot.kind);
    const chief = run.items.find((dot) => ALARMING.has(kindOf(dot))) ?? run.items[0];
    return place(this.dot(run, `dot is-${kindOf(chief)}`), { top });
  }

  /** Each note has a label, as long as the next in its row leaves room for. @param {Lane} lane */
  flags(lane) {
    const runs = this.dotRuns(lane.dots);
    return runs.map((run, index) => {
      const { items, left } = run;
      const chief = items.find((dot) => this.model.isFault(dot)) ?? items[0];
      const label = this.model.text(chief.text) + (items.length > 1 ? ` +${items.length - 1}` : "");
      const element = make("div", this.model.isFault(chief) ? "flag fault" : "flag", label);
      element.title = label;
      this.choices.set(element, { dots: items });
      const maxWidth = (runs[index + NOTE_ROWS]?.left ?? this.viewport.width) - left - 3;
      const top = LANE_PADDING + (index % NOTE_ROWS) * ROW_HEIGHT.notes;
      return place(element, { left, top, maxWidth });
    });
  }
}
