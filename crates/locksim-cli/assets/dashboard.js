// Keeps the page up to date, and sends its actions.

const REFRESH_MILLIS = 500;

/** @param {string} label @param {HTMLInputElement} input @param {() => void} onSubmit */
function oneLineForm(label, input, onSubmit) {
  const form = make("form", "", input, make("button", "", label));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return form;
}

/** @param {Record<string, string | number>} properties */
function field(properties) {
  return Object.assign(make("input", ""), properties);
}

class Dashboard {
  constructor() {
    /** Kept in memory alone: a cookie would go to every other port on this host. */
    this.password = "";
    this.turn = 0;
    /** @type {TimelineView | undefined} */
    this.view = undefined;
    this.badge = make("span", "");
    this.facts = make("p", "");
    this.notice = make("p", "notice");
    this.notice.role = "alert";
    this.nodes = new LiveTable("Nodes", ["Name", "Address", "Role", "State", "Slots", "Keys", ""]);
    this.locks = new LiveTable("Locks", ["Name", "Kind", "Node", "Holders", "Waiters", "TTL"]);
    const panels = make("div", "panels", this.nodes.element, this.locks.element);
    this.main = make("main", "", this.controls(), panels);
    this.gate = this.passwordForm();
    this.main.hidden = this.gate.hidden = true;
    const header = make("header", "", make("h1", "", "locksim"), this.badge, this.facts);
    document.body.append(header, this.gate, this.main, this.notice);
  }

  passwordForm() {
    const input = field({ type: "password", placeholder: "Password", ariaLabel: "Password" });
    return oneLineForm("Open", input, () => {
      this.password = input.value;
      this.notice.textContent = "";
      this.refresh();
    });
  }

  controls() {
    const duration = field({ value: "30s", size: 5, ariaLabel: "Duration" });
    const action = field({ placeholder: "LAG n4 200ms", size: 30, ariaLabel: "Action" });
    return make(
      "div",
      "controls",
      oneLineForm("Advance", duration, () => this.act(`ADVANCE ${duration.value}`)),
      oneLineForm("Run", action, () => this.act(action.value)),
      button("Heal", () => this.act("HEAL")),
      button("Save report", () => this.saveReport()),
    );
  }

  /** @param {string} path @param {string} [action] */
  call(path, action) {
    const body = JSON.stringify({ password: this.password, action });
    return fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body });
  }

  /** Returns the answer, or shows why there is none. @param {string} action @returns {Promise<unknown>} */
  async act(action) {
    const response = await this.call("act", action).catch(() => undefined);
    this.notice.textContent = response?.ok
      ? ""
      : ((await response?.text()) ?? "locksim does not answer");
    this.refresh();
    return response?.ok ? response.json() : undefined;
  }

  async saveReport() {
    const page = await this.act("REPORT");
    if (typeof page !== "string") return;
    const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    Object.assign(make("a", ""), { href, download: "locksim-report.html" }).click();
    URL.revokeObjectURL(href);
  }

  async refresh() {
    const [turn, began] = [++this.turn, performance.now()];
    const response = await this.call("state").catch(() => undefined);
    /** @type {Overview | undefined} */
    const overview = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (turn !== this.turn) return;
    if (response?.status === 401) return this.askForPassword();
    if (overview) this.show(overview);
    else this.badge.replaceChildren(make("span", "badge error", "disconnected"));
    // A large cluster is asked less often, and a hidden tab gets no frames, so it asks nothing.
    const pause = Math.max(REFRESH_MILLIS, 10 * (performance.now() - began));
    setTimeout(
      () => requestAnimationFrame(() => turn === this.turn && this.refresh()),
      Math.min(pause, 5000),
    );
  }

  askForPassword() {
    [this.gate.hidden, this.main.hidden] = [false, true];
    this.notice.textContent = this.password && "the password is wrong";
  }

  /** @param {Overview} overview */
  show({ nodes, locks, lock_count: count, timeline }) {
    [this.gate.hidden, this.main.hidden] = [true, false];
    const clock = `${span(timeline.end - timeline.origin)} since the start`;
    this.facts.textContent = [timeline.topology, `seed ${timeline.seed}`, clock].join(" · ");
    this.badge.replaceChildren(verdictBadge(timeline));
    this.nodes.show(nodes.map((node) => nodeRow(node, (action) => this.act(action))));
    this.locks.show(locks.map(lockRow));
    const part = count > locks.length ? `, the first ${locks.length} shown` : "";
    this.locks.title.textContent = `${counted(count, "lock")} held or awaited${part}`;
    if (this.view) return this.view.update(timeline);
    this.view = new TimelineView(timeline);
    this.main.append(this.view.element);
  }
}

new Dashboard().refresh();
