// Where a moment lies from left to right.

const TICK_SPANS = [1, 2, 5, 10, 20, 50, 100, 200, 500]
  .concat([1, 2, 5, 10, 15, 30].flatMap((count) => [count * 1000, count * 60_000]))
  .concat([1, 2, 6, 12].map((hours) => hours * 3_600_000))
  .sort((a, b) => a - b);

/** Time to scale. */
class TimeAxis {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    const { start, end } = model.data;
    const first = model.steps[0]?.at ?? start;
    // A long quiet stretch before the first step says nothing.
    this.low = first - start > end - first ? first : Math.min(start, first);
    this.high = Math.max(end, this.low + 1);
    this.narrowest = 2;
  }

  /** @param {Point} point */
  position(point) {
    return point[0];
  }

  /** @param {number} low @param {number} high @param {number} most @returns {[number, string][]} */
  ticks(low, high, most) {
    const least = (high - low) / most;
    const step = TICK_SPANS.find((size) => size >= least) ?? Math.ceil(least / 864e5) * 864e5;
    const { origin } = this.model.data;
    const first = origin + Math.max(0, Math.ceil((low - origin) / step)) * step;
    const count = Math.floor((high - first) / step) + 1;
    const times = Array.from({ length: count }, (_, index) => first + index * step);
    return times.map((at) => [at, this.model.time(at)]);
  }
}

/** Steps evenly spaced, for a test whose clock stands still and then leaps. */
class StepAxis {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.steps = model.steps.filter((dot, index) => dot.seq !== model.steps[index - 1]?.seq);
    this.low = -0.5;
    this.high = Math.max(this.steps.length - 0.5, 0.5);
    this.narrowest = 2;
  }

  /** Anything but a step, or the very end, lies halfway between two. @param {Point} point */
  position(point) {
    const { steps } = this;
    const next = bisect(
      steps.length,
      (i) => (steps[i].at - point[0] || steps[i].seq - point[1]) < 0,
    );
    if (next === steps.length && !Number.isSafeInteger(point[1])) return this.high;
    return steps[next]?.seq === point[1] ? next : next - 0.5;
  }

  /** @param {number} low @param {number} high @param {number} most @returns {[number, string][]} */
  ticks(low, high, most) {
    const stride = Math.ceil((high - low) / most);
    /** @type {[number, string][]} */
    const ticks = [];
    const last = Math.min(high, this.steps.length - 1);
    for (
      let index = Math.max(0, Math.ceil(low / stride)) * stride;
      index <= last;
      index += stride
    ) {
      ticks.push([index, this.model.time(this.steps[index].at)]);
    }
    return ticks;
  }
}

/** Whether time to scale would hide most of a short story. @param {Model} model */
function needsSpacing(model) {
  if (model.data.start === model.data.end) return true;
  const { low, high } = new TimeAxis(model);
  const isSliver = (/** @type {Point} */ from, /** @type {Point} */ to) =>
    to[0] - from[0] < (high - low) / 200;
  const holds = model.data.bars.filter((bar) => bar.kind === "hold");
  const slivers = holds.filter((bar) => isSliver(bar.from, bar.to));
  const hidesOverlap = model.data.findings.some(({ overlap }) => overlap && isSliver(...overlap));
  return model.steps.length < 300 && (slivers.length * 2 > holds.length || hidesOverlap);
}

/** The part of an axis that is in view. */
class Viewport {
  /** @param {TimeAxis | StepAxis} axis */
  constructor(axis) {
    this.axis = axis;
    this.width = 1;
    const [low, high] = this.bounds();
    this.low = low;
    this.high = high;
    this.isWhole = true;
  }

  bounds() {
    const margin = (this.axis.high - this.axis.low) / 50;
    return [this.axis.low - margin, this.axis.high + margin];
  }

  /** @param {number} low @param {number} high */
  show(low, high) {
    const [least, most] = this.bounds();
    const size = Math.min(Math.max(high - low, this.axis.narrowest), most - least);
    this.isWhole = size >= most - least;
    this.low = Math.max(least, Math.min((low + high - size) / 2, most - size));
    this.high = this.low + size;
  }

  /** @param {number} factor above 1 to come closer @param {number} pixel which stays still */
  zoom(factor, pixel = this.width / 2) {
    const pivot = this.low + (pixel / this.width) * (this.high - this.low);
    this.show(pivot - (pivot - this.low) / factor, pivot + (this.high - pivot) / factor);
  }

  /** @param {number} pixels */
  pan(pixels) {
    const shift = (pixels / this.width) * (this.high - this.low);
    if (!this.isWhole) this.show(this.low + shift, this.high + shift);
  }

  /** @param {number} position */
  pixelAt(position) {
    return ((position - this.low) / (this.high - this.low)) * this.width;
  }

  /** @param {Point} point */
  pixel(point) {
    return this.pixelAt(this.axis.position(point));
  }
}
