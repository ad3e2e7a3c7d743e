// A scrolling list of code lines, any of which can be picked by mouse or arrow keys, and marked by key.

import { shareOfRun } from "./costs.js";
import { h, largest, reveal } from "./dom.js";

/** @typedef {{text: string, keys: number[], look?: string, badge?: string, gutter?: string, cost?: number}} Line */
/** @typedef {{element: HTMLElement, mark: (keys: number[], scroll?: boolean) => number, point: (index: number) => void}} Pane */

/** Lines come in chunks that the browser lays out only when they are near the screen. */
const CHUNK_LINES = 64;
const LINE_HEIGHT = 18;

/**
 * @param {string} title
 * @param {Line[]} lines
 * @param {(line: Line, pane: Pane) => void} pick
 * @param {Node} [heading] What stands in place of the title.
 * @returns {Pane}
 */
export function linePane(title, lines, pick, heading = undefined) {
  /** @type {Map<number, number[]>} */
  const rowsOfKey = new Map();
  const most = largest(lines.map((line) => line.cost ?? 0));
  const rows = lines.map((line, index) => {
    for (const key of line.keys) rowsOfKey.get(key)?.push(index) ?? rowsOfKey.set(key, [index]);
    const row = document.createElement("div");
    row.className = `line ${line.look ?? ""}`;
    if (most) {
      const style = `--heat: ${Math.round((100 * (line.cost ?? 0)) / most)}%`;
      row.append(h("span", { class: "cost", style }, line.cost ? shareOfRun(line.cost) : ""));
    }
    if (line.gutter) row.append(h("span", { class: "gutter" }, line.gutter));
    if (line.badge) row.append(h("span", { class: "badge" }, line.badge));
    row.append(line.text);
    return row;
  });
  const list = h("div", {
    class: "lines",
    id: `lines-${title}`,
    tabindex: 0,
    role: "group",
    "aria-label": title,
    click,
    keydown,
    mouseover,
  });
  for (let start = 0; start < rows.length; start += CHUNK_LINES) {
    const chunk = rows.slice(start, start + CHUNK_LINES);
    list.append(
      h("div", { class: "chunk", style: `contain-intrinsic-height: auto ${chunk.length * LINE_HEIGHT}px` }, chunk),
    );
  }
  const pane = { element: h("div", { class: "pane" }, h("h2", {}, heading ?? title), list), mark, point };
  /** @type {number[]} */
  let marked = [];
  let cursor = -1;

  /** Returns how many lines are marked. @param {number[]} keys */
  function mark(keys, scroll = true) {
    for (const index of marked) rows[index].classList.remove("marked");
    marked = [...new Set(keys.flatMap((key) => rowsOfKey.get(key) ?? []))].sort((a, b) => a - b);
    for (const index of marked) rows[index].classList.add("marked");
    if (scroll && marked.length) {
      const first = (cursor = marked[0]);
      requestAnimationFrame(() => reveal(list, rows[first]));
    }
    return marked.length;
  }

  /** Singles out one line. @param {number} index */
  function point(index) {
    cursor = index;
    rows[index].classList.add("pointed");
    requestAnimationFrame(() => reveal(list, rows[index]));
  }

  /** A line that is cut short shows its whole text as a tip. @param {Event} event */
  function mouseover({ target }) {
    if (target instanceof HTMLDivElement && target.matches(".line") && target.scrollWidth > target.clientWidth) {
      target.title = target.lastChild?.textContent ?? "";
    }
  }

  /** @param {Event} event */
  function click(event) {
    const row = event.target instanceof Element ? event.target.closest(".line") : null;
    const index = row instanceof HTMLDivElement ? rows.indexOf(row) : -1;
    if (index >= 0) pick(lines[(cursor = index)], pane);
  }

  /** @param {Event} event */
  function keydown(event) {
    const step = event instanceof KeyboardEvent && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    let next = cursor + step;
    while (lines[next]?.keys.length === 0) next += step;
    if (!lines[next]) return;
    pick(lines[(cursor = next)], pane);
    reveal(list, rows[next]);
  }

  return pane;
}

/** The keys of a line that came from one IR instruction, or from none. @param {number | null} inst */
export const keysOf = (inst) => (inst === null || inst < 0 ? [] : [inst]);
