// The lanes under their ruler, with zoom and scroll. Only what is in view exists as elements.

const NAME_WIDTH = 150;
const MAX_FAULT_LINES = 60;

class Chart {
  /** @param {Model} model @param {(choice: Choice) => void} onChoose */
  constructor(model, onChoose) {
    this.model = model;
    this.viewport = new Viewport(new TimeAxis(model));
    /** @type {Track[]} */
    this.tracks = [];
    /** @type {WeakMap<Element, Choice>} */
    this.choices = new WeakMap();
    /** @type {Point[]} */
    this.pins = [];
    this.frame = 0;
    this.isDragging = false;
    this.ruler = make("div", "ruler");
    this.sheet = make("div", "sheet");
    this.scroller = make("div", "scroller", this.sheet);
    this.scroller.tabIndex = 0;
    this.element = make("div", "chart", this.ruler, this.scroller);
    this.element.style.setProperty("--name-width", `${NAME_WIDTH}px`);
    this.listen(onChoose);
  }

  /** @param {(choice: Choice) => void} onChoose */
  listen(onChoose) {
    const { scroller } = this;
    new ResizeObserver(() => this.redraw()).observe(scroller);
    scroller.addEventListener("scroll", () => this.redraw());
    scroller.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    scroller.addEventListener("keydown", (event) => this.onKey(event));
    scroller.addEventListener("pointerdown", () => {
      this.isDragging = false;
    });
    scroller.addEventListener("pointermove", (event) => {
      this.isDragging ||= event.buttons === 1 && Math.abs(event.movementX) > 1;
      if (event.buttons === 1 && this.isDragging) this.pan(-event.movementX);
    });
    // Not "click", which is lost when a redraw replaces the element under a pressed button.
    scroller.addEventListener("pointerup", ({ target }) => {
      const choice = target instanceof Element && this.choices.get(target);
      if (choice && !this.isDragging) onChoose(choice);
    });
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.ctrlKey || event.metaKey) {
      const pixel = event.clientX - this.scroller.getBoundingClientRect().left - NAME_WIDTH;
      this.zoom(2 ** (-event.deltaY / 200), pixel);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  onKey({ key }) {
    if (key === "+" || key === "-") this.zoom(key === "+" ? 2 : 0.5);
    if (key === "ArrowLeft" || key === "ArrowRight") this.pan(key === "ArrowLeft" ? -100 : 100);
  }

  /** @param {number} factor @param {number} [pixel] */
  zoom(factor, pixel) {
    this.viewport.zoom(factor, pixel);
    this.redraw();
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.viewport.pan(pixels);
    this.redraw();
  }

  /** Keeps the zoom if the axis is of the same kind. @param {TimeAxis | StepAxis} axis */
  setAxis(axis) {
    const old = this.viewport;
    this.model = axis.model;
    this.viewport = new Viewport(axis);
    if (!old.isWhole && old.axis.constructor === axis.constructor)
      this.viewport.show(old.low, old.high);
    this.redraw();
  }

  /** @param {Lane[]} lanes */
  setLanes(lanes) {
    let bottom = 0;
    this.tracks = lanes.map((lane) => {
      const [top, height] = [bottom, laneHeight(lane)];
      bottom += height;
      return { lane, top, height };
    });
    place(this.sheet, { height: bottom });
    this.redraw();
  }

  /** Brings some moments into view, and a lane. @param {Point[]} points @param {number} lane */
  reveal(points, lane) {
    const positions = points.map((point) => this.viewport.axis.position(point));
    const [low, high] = [Math.min(...positions), Math.max(...positions)];
    const margin = (high - low || (this.viewport.axis.high - this.viewport.axis.low) / 4) / 8;
    this.viewport.show(low - margin, high + margin);
    const { top = 0, height = 0 } = this.tracks.find((track) => track.lane.index === lane) ?? {};
    this.scroller.scrollTop = top + height - this.scroller.clientHeight / 2;
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { viewport, scroller } = this;
    viewport.width = Math.max(scroller.clientWidth - NAME_WIDTH, 1);
    const painter = new LanePainter(this.model, viewport, this.choices);
    const isInView = (/** @type {Track} */ { top, height }) =>
      top + height > scroller.scrollTop && top < scroller.scrollTop + scroller.clientHeight;
    const lanes = this.tracks.filter(isInView).map(({ lane, top, height }) => {
      const name = make("div", "name", lane.name);
      name.title = lane.name;
      const track = make("div", "track", ...painter.paint(lane));
      return place(make("div", `lane ${lane.group}`, name, track), { top, height });
    });
    const ticks = viewport.axis.ticks(viewport.low, viewport.high, viewport.width / 80);
    const at = (/** @type {number} */ position) => ({ left: viewport.pixelAt(position) });
    this.ruler.replaceChildren(...ticks.map(([x, label]) => place(make("span", "", label), at(x))));
    const grid = ticks.map(([x]) => place(make("div", "line"), at(x)));
    this.sheet.replaceChildren(
      make("div", "layer", ...grid, ...this.faultLines(painter)),
      ...lanes,
      make("div", "layer", ...this.overlaps(), ...this.pinLines()),
    );
  }

  /** @param {LanePainter} painter */
  faultLines(painter) {
    const runs = painter.dotRuns(this.model.lanes[0].dots.filter((dot) => this.model.isFault(dot)));
    if (runs.length > MAX_FAULT_LINES) return [];
    return runs.map(({ left }) => place(make("div", "line fault"), { left }));
  }

  pinLines() {
    return this.pins.map((point) =>
      place(make("div", "line pin"), { left: this.viewport.pixel(point) }),
    );
  }

  overlaps() {
    const { viewport } = this;
    return this.model.data.findings.flatMap((finding) => {
      if (!finding.overlap) return [];
      const [from, to] = finding.overlap.map((point) => viewport.pixel(point));
      const tracks = this.tracks.filter(({ lane }) => finding.lanes.includes(lane.index));
      if (tracks.length === 0 || to < 0 || from > viewport.width) return [];
      const [left, top, last] = [Math.max(from, -8), tracks[0].top, tracks[tracks.length - 1]];
      const width = Math.min(to, viewport.width + 8) - left;
      const label = make("span", "", "two holders");
      this.choices.set(label, { finding });
      return [
        place(make("div", "overlap", label), {
          left,
          width,
          top,
          height: last.top + last.height - top,
        }),
      ];
    });
  }
}
