// The code view of a log of LLVM's: the IR or machine IR before and after a pass, with what it changed marked.

/** @import { Detail, FunctionSummary, Route } from "./types.js" */
/** @import { Line } from "./lines.js" */
import { counted, h, picker } from "./dom.js";
import { linePane } from "./lines.js";
import { navigate } from "./route.js";

/**
 * A dump's lines. Those that `other` has fewer of get `look`.
 * @param {Detail} detail @param {number[][]} blocks @param {number[][] | undefined} other @param {string} look
 * @returns {Line[]}
 */
function dumpLines({ texts }, blocks, other, look) {
  const linesOf = (/** @type {number[]} */ block) => block.filter((_, at) => at % 2 === 1);
  /** @type {Map<number, number>} */
  const unmatched = new Map();
  for (const text of (other ?? blocks).flatMap(linesOf)) unmatched.set(text, (unmatched.get(text) ?? 0) + 1);
  const line = (/** @type {number} */ text) => {
    const left = unmatched.get(text) ?? 0;
    unmatched.set(text, left - 1);
    return { text: texts[text], keys: [], look: left > 0 ? "" : look };
  };
  return blocks.flatMap((block) => [{ text: texts[block[0]], keys: [], look: "label" }, ...linesOf(block).map(line)]);
}

/** @param {FunctionSummary} _ @param {Detail} detail @param {Route} route */
export function passesView(_, detail, route) {
  const { passes } = detail;
  const changes = [...passes.keys()].filter((index) => passes[index].blocks.length > 0);
  const named = passes.findIndex((pass) => pass.name === route.pass);
  const chosen = named >= 0 ? named : (changes.at(-1) ?? 0);
  const earlier = changes.findLast((index) => index < chosen);
  const later = changes.find((index) => index > chosen);
  const before = passes[earlier ?? -1]?.blocks;
  const after = changes.includes(chosen) ? passes[chosen].blocks : (before ?? []);

  const [old, fresh] = [dumpLines(detail, before ?? [], after, "removed"), dumpLines(detail, after, before, "changed")];
  const isMarked = (/** @type {Line} */ line) => line.look === "removed" || line.look === "changed";
  const pane = (/** @type {string} */ title, /** @type {Line[]} */ lines) => {
    const { element, point } = linePane(title, lines, () => {});
    if (lines.some(isMarked)) point(lines.findIndex(isMarked));
    return element;
  };
  const go = (/** @type {number | undefined} */ index) => navigate({ pass: passes[index ?? chosen].name });
  const names = passes.map(({ name, blocks }) => (blocks.length > 0 ? name : `${name} (no change)`));
  const [gone, added] = [old, fresh].map((lines) => lines.filter(isMarked).length);
  const effect =
    gone + added > 0
      ? `${counted(gone, "line")} went, and ${counted(added, "line")} came.`
      : `It ${changes.includes(chosen) ? "changed only the order or the labels" : "changed nothing"}.`;
  return h(
    "main",
    { class: "workbench" },
    h(
      "p",
      { class: "toolbar" },
      picker("Pass", names, chosen, go),
      h("button", { id: "earlier", disabled: earlier === undefined, click: () => go(earlier) }, "Earlier change"),
      h("button", { id: "later", disabled: later === undefined, click: () => go(later) }, "Later change"),
      h("span", { role: "status" }, before ? effect : "This is the first dump."),
    ),
    h("div", { class: "panes" }, before && pane("Before", old), pane("After", fresh)),
  );
}
