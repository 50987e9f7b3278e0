// What a click has chosen, in words.

const MAX_DETAIL_ROWS = 200;

/** A lock operation opens to show the request behind it. @param {Dot} dot @param {Model} model */
function detailRow(dot, model) {
  const cause = model.dotsOf(dot.seq).find((other) => other.lock === undefined) ?? dot;
  const lines = [...(cause === dot ? [] : [cause.text]), ...(cause.calls ?? [])];
  const text = model.text(dot.text);
  const request = make("pre", "", lines.map((line) => model.text(line)).join("\n  "));
  const what = lines.length > 0 ? make("details", "", make("summary", "", text), request) : text;
  const cells = [model.time(dot.at), model.lanes[cause.lane].name, what];
  return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
}

/** @param {Dot[]} dots @param {Model} model */
function detailTable(dots, model) {
  const rows = dots.slice(0, MAX_DETAIL_ROWS).map((dot) => detailRow(dot, model));
  const rest = dots.length - rows.length;
  const more =
    rest > 0 ? make("caption", "", `${counted(rest, "more event")}: zoom in to reach them`) : "";
  return make("table", "events", more, ...rows);
}

/** The events that a finding cites, and the faults among them. @param {Finding} finding @param {Model} model */
function storyOf(finding, model) {
  const concerns = (/** @type {Dot} */ dot) =>
    dot.lock === undefined ? !model.isTraffic(dot) : finding.locks.includes(dot.lock);
  const cited = finding.events.flatMap((seq) => {
    const dots = model.dotsOf(seq);
    return dots.some(concerns) ? dots.filter(concerns) : dots;
  });
  const [first, last] = [Math.min(...finding.events), Math.max(...finding.events)];
  const faults = model.lanes[0].dots.filter(
    (dot) => first < dot.seq && dot.seq < last && model.isFault(dot),
  );
  return [...new Set([...cited, ...faults])].sort((a, b) => a.seq - b.seq);
}

/** @param {Choice} choice @param {Model} model @returns {(Node | string)[]} */
function describe(choice, model) {
  if ("finding" in choice) {
    const { finding } = choice;
    const isCycle = finding.kind.endsWith("deadlock") && finding.lanes.length > 0;
    const story = detailTable(storyOf(finding, model), model);
    return [
      make("h2", "", `${finding.kind} at ${model.time(finding.at)}`),
      make("div", "columns", story, isCycle ? waitForGraph(finding, model) : ""),
    ];
  }
  if ("dots" in choice) {
    return [make("h2", "", counted(choice.dots.length, "event")), detailTable(choice.dots, model)];
  }
  const { bars } = choice;
  const [{ lane, from }, { to }] = [bars[0], bars[bars.length - 1]];
  const what = bars.length > 1 ? counted(bars.length, "span") : model.caption(bars[0]);
  const when = `from ${model.time(from[0])} to ${model.time(to[0])} (${span(to[0] - from[0])})`;
  const dots = new Set(bars.slice(0, MAX_DETAIL_ROWS).flatMap((bar) => model.dotsIn(bar)));
  return [
    make("h2", "", `${model.lanes[lane].name}: ${what}, ${when}`),
    detailTable([...dots], model),
  ];
}
