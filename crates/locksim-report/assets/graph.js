// The wait-for graph of a deadlock: owners and locks in turn, round a ring.

const MAX_GRAPH_OWNERS = 6;
const GRAPH = { width: 520, height: 280, boxWidth: 112, boxHeight: 28, letters: 15 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {{x: number, y: number}} from @param {{x: number, y: number}} to @param {string} label */
function graphArrow(from, to, label) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  // The part of the way that lies within a box.
  const inside = Math.min(
    (GRAPH.boxWidth / 2 + 4) / Math.abs(dx),
    (GRAPH.boxHeight / 2 + 4) / Math.abs(dy),
  );
  const [x1, y1, x2, y2] = [
    from.x + dx * inside,
    from.y + dy * inside,
    to.x - dx * inside,
    to.y - dy * inside,
  ];
  // The bend keeps the two arrows of an owner that waits for itself apart.
  const [x, y] = [(x1 + x2) / 2 + dy / 8, (y1 + y2) / 2 - dx / 8];
  const path = shape("path", {
    d: `M${x1} ${y1}Q${x} ${y} ${x2} ${y2}`,
    "marker-end": "url(#arrow)",
  });
  return shape("g", { class: "edge" }, path, shape("text", { x, y }, label));
}

/** @param {{x: number, y: number, name: string, kind: string}} vertex */
function graphBox({ x, y, name, kind }) {
  const { boxWidth: width, boxHeight: height, letters } = GRAPH;
  const box = shape("rect", {
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
    rx: kind === "owner" ? 14 : 4,
  });
  // Ids differ at their ends.
  const label = [...name].length > letters ? `…${[...name].slice(1 - letters).join("")}` : name;
  return shape(
    "g",
    { class: `vertex ${kind}` },
    shape("title", {}, name),
    box,
    shape("text", { x, y }, label),
  );
}

/** @param {Finding} finding @param {Model} model */
function waitForGraph(finding, model) {
  const stops = finding.lanes.flatMap((lane, index) => [
    { name: model.lanes[lane].name, kind: "owner" },
    { name: model.text(finding.locks[index]), kind: "lock" },
  ]);
  const hidden = finding.lanes.length - MAX_GRAPH_OWNERS + 1;
  if (hidden > 1) {
    stops.splice(-2 * hidden, 2 * hidden - 1, { name: `${hidden} more`, kind: "owner" });
  }
  const { width, height, boxWidth, boxHeight } = GRAPH;
  const ring = stops.map((stop, index) => {
    const angle = (2 * Math.PI * index) / stops.length;
    const x = width / 2 - (Math.cos(angle) * (width - boxWidth - 8)) / 2;
    return { ...stop, x, y: height / 2 - (Math.sin(angle) * (height - boxHeight - 8)) / 2 };
  });
  const arrows = ring.map((from, index) =>
    graphArrow(
      from,
      ring[(index + 1) % ring.length],
      from.kind === "owner" ? "waits for" : "held by",
    ),
  );
  const head = { id: "arrow", refX: 7, refY: 3, markerWidth: 8, markerHeight: 6, orient: "auto" };
  const frame = {
    class: "graph",
    viewBox: `0 0 ${width} ${height}`,
    "aria-label": "Wait-for graph",
  };
  return shape(
    "svg",
    frame,
    shape("marker", head, shape("path", { d: "M0 0L8 3L0 6z" })),
    ...arrows,
    ...ring.map(graphBox),
  );
}
