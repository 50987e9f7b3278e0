// Findings, chart and details together.

const LEGEND = {
  "bar hold": "holds",
  "bar belief": "believes it holds",
  "bar wait": "waits",
  "dot is-renew": "renewal",
  "dot is-lose": "loss",
};

/** @param {Data} data */
function verdictBadge({ findings }) {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  if (errors > 0) return make("span", "badge error", counted(errors, "error"));
  if (findings.length > 0)
    return make("span", "badge warning", counted(findings.length, "warning"));
  return make("span", "badge fine", "no findings");
}

class TimelineView {
  /** @param {Data} data */
  constructor(data) {
    this.model = new Model(data);
    this.chart = new Chart(this.model, (choice) => this.choose(choice));
    this.findings = make("div", "findings");
    this.details = make(
      "section",
      "card details",
      "Click a finding, a bar or a dot for its details.",
    );
    this.filter = make("input", "");
    Object.assign(this.filter, {
      type: "search",
      placeholder: "Owner or lock",
      ariaLabel: "Filter",
    });
    this.filter.addEventListener("input", () => this.arrange());
    this.spacing = make("input", "");
    this.spacing.type = "checkbox";
    this.hasChosenSpacing = false;
    this.spacing.addEventListener("change", () => {
      this.hasChosenSpacing = true;
      this.arrange();
    });
    const card = make("section", "card", this.toolbar(), this.chart.element);
    this.element = make("div", "timeline", this.findings, card, this.details);
    this.listed = "";
    this.listFindings();
    this.arrange();
  }

  toolbar() {
    const legend = Object.entries(LEGEND).map(([look, meaning]) =>
      make("span", "", make("i", look), meaning),
    );
    return make(
      "div",
      "toolbar",
      make("div", "legend", ...legend),
      make("label", "", this.spacing, "Space events evenly"),
      this.filter,
      button("−", () => this.chart.zoom(0.5), "Zoom out"),
      button("+", () => this.chart.zoom(2), "Zoom in"),
      button("Fit", () => this.chart.zoom(1e-15)),
    );
  }

  /** Keeps the zoom, the filter and the details. @param {Data} data */
  update(data) {
    this.model = new Model(data);
    this.listFindings();
    this.arrange();
  }

  arrange() {
    if (!this.hasChosenSpacing) this.spacing.checked = needsSpacing(this.model);
    this.chart.setAxis(this.spacing.checked ? new StepAxis(this.model) : new TimeAxis(this.model));
    this.chart.setLanes(this.model.arrange(this.filter.value));
  }

  listFindings() {
    const { findings } = this.model.data;
    const listed = findings.map((finding) => finding.message).join("\n");
    if (listed === this.listed) return;
    this.listed = listed;
    const rows = findings.map(({ severity, kind, message }, index) => {
      const row = make(
        "button",
        `finding ${severity}`,
        make("b", "", kind),
        make("span", "", message),
      );
      row.addEventListener("click", () => this.jumpTo(this.model.data.findings[index]));
      return row;
    });
    this.findings.replaceChildren(...rows);
  }

  /** @param {Finding} finding */
  jumpTo(finding) {
    const cited = finding.events.flatMap((seq) => this.model.dotsOf(seq));
    const points = cited.map((dot) => /** @type {Point} */ ([dot.at, dot.seq]));
    /** @type {Point} */
    const moment = points.findLast(([at]) => at === finding.at) ?? [finding.at, Infinity];
    this.filter.value = "";
    this.arrange();
    this.choose({ finding }, [moment]);
    this.chart.reveal([moment, ...points, ...(finding.overlap ?? [])], finding.lanes[0]);
  }

  /** @param {Choice} choice @param {Point[]} pins */
  choose(choice, pins = "dots" in choice ? [[choice.dots[0].at, choice.dots[0].seq]] : []) {
    this.details.replaceChildren(...describe(choice, this.model));
    this.chart.pins = pins;
    this.chart.redraw();
  }
}
