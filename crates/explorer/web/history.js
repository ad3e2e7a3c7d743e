// What the optimizer did: the IR before and after each pass, the properties that it changed, and the remarks.

/** @import { Detail, FunctionSummary, Remark, Route, Step } from "./types.js" */
/** @import { Line } from "./lines.js" */
import { historyOf, overview } from "./data.js";
import { counted, grouped, h, note, picker } from "./dom.js";
import { linePane } from "./lines.js";
import { indexIn, navigate } from "./route.js";

/**
 * A step's IR. The lines that `other` lacks get `look`.
 * @param {string[]} texts @param {Step} step @param {Step | undefined} other @param {string} look
 * @returns {Line[]}
 */
function stepLines(texts, step, other, look) {
  if (!step.lines) return [{ text: "(left out to keep the page small; -print-changed prints it)", keys: [] }];
  const shared = new Set(other?.lines ?? step.lines);
  return step.lines.map((line) => ({ text: texts[line], keys: [], look: shared.has(line) ? "" : look }));
}

/** Each property, with what the step at `index` added to it. @param {Step[]} steps @param {number} index @returns {Line[]} */
function propertyLines(steps, index) {
  const valuesAfter = (/** @type {number} */ count) => new Map(steps.slice(0, count).flatMap((it) => it.properties));
  const [before, after] = [valuesAfter(Math.max(1, index)), valuesAfter(index + 1)];
  const lines = [...after].map(([property, value]) => {
    const change = value - (before.get(property) ?? 0);
    const suffix = change ? ` (${change > 0 ? "+" : "−"}${grouped(Math.abs(change))})` : "";
    return {
      text: `${overview.propertyNames[property]}: ${grouped(value)}${suffix}`,
      keys: [],
      look: change ? "changed" : "",
    };
  });
  return lines.sort((a, b) => b.look.length - a.look.length);
}

/** The source lines that have remarks, each followed by them. A remark's key is its step. @param {Remark[]} remarks @returns {Line[]} */
function remarkLines(remarks) {
  const sorted = remarks.toSorted(
    (a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0),
  );
  return sorted.flatMap(({ kind, pass, message, step, file, line, text, missing }, index) => {
    /** @type {Line[]} */
    const lines = [];
    const isNewFile = file !== sorted[index - 1]?.file;
    if (isNewFile) lines.push({ text: file ?? "Without a source line", keys: [], look: "label" });
    if (line && (isNewFile || line !== sorted[index - 1].line))
      lines.push({ text: text?.trim() ?? `(${missing ?? "the file is not known"})`, keys: [], gutter: String(line) });
    return [...lines, { text: `${pass}: ${message}`, keys: [step], look: `remark wrapped ${kind}` }];
  });
}

/** @param {FunctionSummary} fn @param {Detail} _ @param {Route} route */
export async function historyView(fn, _, route) {
  const record = await historyOf(fn);
  if (!record?.steps.length) return h("main", { class: "document" }, note("No pass changed this function."));
  const { texts, steps, remarks, remarksLeftOut } = record;
  const index = indexIn(route.step, steps.length) ?? Math.min(1, steps.length - 1);
  const [before, after] = [steps[index - 1], steps[index]];
  const go = (/** @type {number} */ step) => navigate({ step: Math.max(0, Math.min(step, steps.length - 1)) });
  const pick = (/** @type {Line} */ line) => line.keys.slice(0, 1).forEach(go);
  const remarkPane = linePane("Remarks", remarkLines(remarks), pick);
  remarkPane.mark([index]);
  const properties = linePane("Properties", propertyLines(steps, index), pick);
  properties.element.classList.add("narrow");
  const panes = [
    remarks.length > 0 && remarkPane,
    index > 0 && linePane("Before", stepLines(texts, before, after, "removed"), pick),
    linePane("After", stepLines(texts, after, before, "changed"), pick),
    properties,
  ].filter((pane) => pane !== false);
  const toolbar = h(
    "p",
    { class: "toolbar" },
    picker(
      "Pass",
      steps.map((it, number) => `${number}. ${it.pass}`),
      index,
      go,
    ),
    h("button", { id: "earlier", disabled: index === 0, click: () => go(index - 1) }, "Earlier"),
    h("button", { id: "later", disabled: index === steps.length - 1, click: () => go(index + 1) }, "Later"),
    remarksLeftOut > 0 && `${counted(remarksLeftOut, "more remark")} left out; -pass-remarks-output writes all.`,
  );
  return h(
    "main",
    { class: "workbench" },
    toolbar,
    h(
      "div",
      { class: "panes" },
      panes.map((pane) => pane.element),
    ),
  );
}
