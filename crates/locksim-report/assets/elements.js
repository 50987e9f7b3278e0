// Building the page. Strings only ever become text nodes, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} label @param {() => void} onClick @param {string} name for screen readers */
function button(label, onClick, name = label) {
  const element = make("button", "", label);
  element.ariaLabel = name;
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Partial<Record<"left" | "top" | "width" | "height" | "maxWidth", number>>} box in pixels
 */
function place(element, box) {
  for (const [side, pixels] of Object.entries(box)) {
    Object.assign(element.style, { [side]: `${pixels}px` });
  }
  return element;
}

/** A span of time as locksim prints it, such as 1m30.5s. @param {number} millis */
function span(millis) {
  let [text, rest] = ["", Math.round(Math.abs(millis))];
  for (const [unit, size] of Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000 })) {
    if (rest >= size) text += Math.floor(rest / size) + unit;
    rest %= size;
  }
  if (rest > 0 && rest < 1000) text += `${rest}ms`;
  else if (rest > 0 || !text) text += `${rest / 1000}s`;
  return millis < 0 ? `-${text}` : text;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
