// The tables of nodes and of locks.

const SLOT_COUNT = 16_384;
const SHOWN_OWNERS = 5;

/** Cells that have not changed stay, so that a refresh takes no click, focus or selection away. */
class LiveTable {
  /** @param {string} name @param {string[]} headings */
  constructor(name, headings) {
    this.title = make("h2", "", name);
    this.body = make("tbody", "");
    const head = make("thead", "", make("tr", "", ...headings.map((text) => make("th", "", text))));
    const table = make("table", "", head, this.body);
    table.ariaLabel = name;
    this.element = make("section", "card panel", this.title, table);
  }

  /** @param {(Node | string)[][]} rows */
  show(rows) {
    while (this.body.rows.length > rows.length) this.body.deleteRow(-1);
    for (const [index, contents] of rows.entries()) {
      const row = this.body.rows[index] ?? this.body.insertRow();
      for (const [column, content] of contents.entries()) {
        const [old, fresh] = [row.cells[column] ?? row.insertCell(), make("td", "", content)];
        if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
      }
    }
  }
}

/** @param {[number, number][]} ranges */
function slotStrip(ranges) {
  if (ranges.length === 0) return "";
  const share = (/** @type {number} */ slots) => `${(100 * slots) / SLOT_COUNT}%`;
  const pieces = ranges.map(([first, last]) => {
    const piece = make("i", "");
    Object.assign(piece.style, { left: share(first), width: share(last - first + 1) });
    return piece;
  });
  const text = ranges.map(([first, last]) => (first === last ? first : `${first}–${last}`));
  return make("div", "", text.join(", "), make("div", "slots", ...pieces));
}

/** @param {NodeStatus} node @param {(action: string) => void} act */
function nodeRow(node, act) {
  const { name, state, master } = node;
  const offer = (/** @type {string} */ label, /** @type {string} */ verb) =>
    button(label, () => act(`${verb} ${name}`), `${label} ${name}`);
  const isCutOff = state === "running" && node.linked === false;
  const tone = { running: isCutOff ? "warning" : "fine", hung: "warning", dead: "error" }[state];
  const power = state === "dead" ? offer("Restart", "RESTART") : offer("Kill", "KILL");
  return [
    make("b", "", name),
    node.addr,
    master ? `replica of ${master}` : node.role,
    make("span", `badge ${tone}`, isCutOff ? "link down" : state),
    slotStrip(node.slots),
    node.keys.toLocaleString("en"),
    make("div", "buttons", power, node.role === "master" ? offer("Fail over", "FAILOVER") : ""),
  ];
}

/** Names come as they are, with any control characters. @param {string} name */
function visible(name) {
  return name.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`,
  );
}

/** @param {string[]} owners */
function ownerList(owners) {
  const rest = owners.length - SHOWN_OWNERS;
  return (
    owners.slice(0, SHOWN_OWNERS).map(visible).join(", ") + (rest > 0 ? ` and ${rest} more` : "")
  );
}

/** @param {LockStatus} lock */
function lockRow({ name, kind, node, holders, waiters, ttl_ms: ttl }) {
  const owners = holders.map(({ owner, count }) => (count > 1 ? `${owner} ×${count}` : owner));
  const lease = ttl === null ? "none" : span(ttl);
  return [visible(name), kind, node ?? "majority", ownerList(owners), ownerList(waiters), lease];
}
