// Builds elements. Every string becomes a text node, so a name from the input is never markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {(Child | Child[])[]} children
 * @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The JSON in one of the page's inert elements, or null. @param {string} id @returns {unknown} */
export const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** Computes once for each object. @template {object} K @template V @param {(key: K) => V} compute */
export function cached(compute) {
  /** @type {WeakMap<K, V>} */
  const known = new WeakMap();
  return (/** @type {K} */ key) => /** @type {V} */ ((known.has(key) ? known : known.set(key, compute(key))).get(key));
}

const numberFormat = new Intl.NumberFormat("en-US");

/** @param {number} value */
export const grouped = (value) => numberFormat.format(value);

/** @param {number} count @param {string} noun @param {string} nouns */
export const counted = (count, noun, nouns = `${noun}s`) => `${grouped(count)} ${count === 1 ? noun : nouns}`;

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;

/** @param {number} seconds */
export const milliseconds = (seconds) =>
  `${seconds < 0.1 ? (1000 * seconds).toFixed(seconds < 0.01 ? 2 : 1) : grouped(Math.round(1000 * seconds))} ms`;

/** @param {string} text @param {number} length */
export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** @param {number[]} values */
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** @param {string} title @param {(Child | Child[])[]} children */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/** @param {(Child | Child[])[]} children */
export const note = (...children) => h("p", { class: "muted" }, ...children);

/** @param {import("./types.js").Overview["notices"]} notices */
export const banners = (notices) =>
  notices.map(({ text, lines }) =>
    lines.length > 0
      ? h("details", { class: "banner" }, h("summary", {}, text), h("pre", {}, lines.join("\n")))
      : h("p", { class: "banner" }, text),
  );

/**
 * A table whose cells are right-aligned where they are numbers.
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 */
export function table(headings, rows) {
  const isNumber = (/** @type {unknown} */ cell) =>
    typeof cell === "number" || (cell instanceof Element && cell.matches(".number"));
  const look = (/** @type {number} */ column) => isNumber(rows[0]?.[column]) && "number";
  const cells = (/** @type {(Child | Child[])[]} */ row) =>
    row.map((cell, column) => h("td", { class: look(column) }, typeof cell === "number" ? grouped(cell) : cell));
  const head = h(
    "tr",
    {},
    headings.map((heading, column) => h("th", { class: look(column) }, heading)),
  );
  const body = h(
    "tbody",
    {},
    rows.map((row) => h("tr", {}, cells(row))),
  );
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, head), body));
}

/**
 * A table that starts with its first rows, and says so.
 * @template T
 * @param {string[]} headings
 * @param {T[]} items
 * @param {(item: T) => (Child | Child[])[]} row
 */
export function longTable(headings, items, row, limit = 10) {
  const element = h("div");
  const draw = (/** @type {number} */ count) => {
    const more = h("button", { click: () => draw(4 * count) }, "Show more");
    const rest = count < items.length ? [note(`${grouped(count)} of ${grouped(items.length)} shown `, more)] : [];
    element.replaceChildren(table(headings, items.slice(0, count).map(row)), ...rest);
  };
  draw(limit);
  return element;
}

/** @param {string | number | undefined} value @param {() => void} input */
export function searchBox(value, input) {
  const label = "Search by name";
  return h("input", { id: "search", type: "search", placeholder: label, "aria-label": label, value, input });
}

/** @param {import("./types.js").Named} fn @param {string} query */
export const matchesSearch = ({ name, title, fullName = "" }, query) =>
  [title, fullName, name].some((text) => text.toLowerCase().includes(query.trim().toLowerCase()));

/**
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
export function picker(label, options, chosen, choose) {
  const items = options.map((text, index) => h("option", { selected: index === chosen }, text));
  const select = h("select", { id: `pick-${label}`, change: () => choose(select.selectedIndex) }, items);
  return h("label", {}, `${label} `, select);
}

/**
 * Scrolls a container, and nothing around it, until a descendant is in view.
 * @param {Element} container
 * @param {Element} element
 * @param {boolean} always Whether to bring it to the middle even if it is in view.
 */
export function reveal(container, element, always = false) {
  const [outer, inner] = [container.getBoundingClientRect(), element.getBoundingClientRect()];
  if (always || inner.top < outer.top + 24 || inner.bottom > outer.bottom)
    container.scrollTop += inner.top - outer.top - outer.height / 3;
  if (always || inner.left < outer.left || inner.right > outer.right) {
    container.scrollLeft += inner.left - outer.left - Math.max(0, outer.width - inner.width) / 2;
  }
}
