// Source, IR, machine IR and assembly side by side. Picking a line marks what it came from and what it became.

/** @import { Detail, FunctionSummary, IrBlock, Route } from "./types.js" */
/** @import { Line, Pane } from "./lines.js" */
import { costsOf } from "./costs.js";
import { dagOf } from "./dag.js";
import { blockOf, instructionText, linkTo } from "./data.js";
import { clipped, counted, h, picker } from "./dom.js";
import { keysOf, linePane } from "./lines.js";
import { indexIn, navigate, remember, selectionOf } from "./route.js";
import { regionOf } from "./schedule.js";

/** The lines of some IR blocks, with each miss's cause. @param {Detail} detail @param {IrBlock[]} blocks @returns {Line[]} */
export function irLines(detail, blocks) {
  const causes = new Map(detail.misses);
  return blocks.flatMap((block) => {
    const loop = block.depth ? `  ; ${block.isHeader ? "loop header" : "in a loop"}, depth ${block.depth}` : "";
    const insts = block.insts.map((text, index) => {
      const cause = causes.get(block.first + index);
      const cost = costsOf(detail).insts.get(block.first + index);
      return { text, keys: [block.first + index], badge: cause && `miss: ${cause}`, cost };
    });
    return [{ text: `${block.label}:${loop}`, keys: [], look: "label" }, ...insts];
  });
}

/** @param {Detail} detail @returns {Line[]} */
function sourceLines(detail) {
  return detail.source.flatMap(({ file, line, text, missing, insts }, index) => [
    ...(file === detail.source[index - 1]?.file ? [] : [{ text: file, keys: [], look: "label" }]),
    {
      text: text?.replace(/^\s+/, (blanks) => " ".repeat(Math.min(8, blanks.length / 2))) ?? `(${missing})`,
      keys: insts,
      gutter: String(line),
      cost: costsOf(detail).sourceLines.get(index),
    },
  ]);
}

/** @param {Detail} detail @param {number} pass @returns {Line[]} */
function machineLines(detail, pass) {
  const snapshot = detail.passes.slice(0, pass + 1).findLast((it) => it.blocks.length > 0);
  return (snapshot?.blocks ?? []).flatMap((block) => {
    /** @type {Line[]} */
    const lines = [{ text: `${detail.texts[block[0]]}:`, keys: [], look: "label" }];
    for (let at = 1; at < block.length; at += 2)
      lines.push({ text: detail.texts[block[at]], keys: keysOf(block[at + 1]) });
    return lines;
  });
}

/** @param {Detail} detail @returns {Line[]} */
function argumentLines(detail) {
  const lines = detail.arguments.map((text, index) => ({ text, keys: [index] }));
  return lines.length > 0 ? [{ text: "arguments:", keys: [], look: "label" }, ...lines] : [];
}

/** @param {Detail} detail @returns {Line[]} */
function assemblyLines(detail) {
  const badges = new Map(
    detail.spillCode.map(([line, register, isStore]) => [line, `${isStore ? "spill" : "reload"} %${register}`]),
  );
  return detail.assembly.map(([text, inst, look, cost], index) => ({
    text:
      text.replace(/^(\S+)\t/, (_, mnemonic) => `${mnemonic.padEnd(6)} `) + (look === "padding" ? "  (padding)" : ""),
    keys: keysOf(inst),
    look,
    badge: badges.get(index),
    cost,
  }));
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Route} route */
export function codeView(fn, detail, route) {
  const status = h("p", { class: "toolbar", role: "status" });
  /** @type {(line: Line, pane: Pane) => void} */
  const pick = (line, pane) => {
    select(line.keys, pane);
    remember({ inst: line.keys.join(","), line: undefined });
  };
  const pass = Math.max(
    0,
    detail.passes.findIndex((it) => it.name === route.pass),
  );
  const passNames = detail.passes.map((it) => (it.blocks.length ? it.name : `${it.name} (no change)`));
  const passPicker = picker("Machine IR after", passNames, pass, (index) =>
    navigate({ pass: detail.passes[index].name }),
  );
  const assembly = linePane("Assembly", assemblyLines(detail), pick);
  const panes = [
    detail.source.length > 0 && linePane("Source", sourceLines(detail), pick),
    detail.blocks.length > 0 && linePane("IR", [...argumentLines(detail), ...irLines(detail, detail.blocks)], pick),
    detail.passes.length > 0 && linePane("Machine IR", machineLines(detail, pass), pick, passPicker),
    assembly,
  ].filter((pane) => pane !== false);

  /** @param {number[]} insts @param {Pane} [origin] */
  function select(insts, origin) {
    const [count] = panes.map((pane) => pane.mark(insts, pane !== origin)).slice(-1);
    const subject =
      insts.length > 1
        ? counted(insts.length, "IR instruction")
        : h("code", {}, clipped(instructionText(detail, insts[0]) ?? "No instruction", 90));
    const fate = count
      ? ` became ${counted(count, "machine instruction")}. `
      : insts.length > 1
        ? " have no code of their own: they were folded into their users, or are not needed. "
        : " has no code of its own: it is in a register, was folded into its users, or is not needed. ";
    const link = (/** @type {string} */ view, /** @type {string} */ text) =>
      linkTo(fn, { view, inst: insts.join(",") }, text);
    const links = [
      insts.some((inst) => blockOf(detail, inst) !== undefined) && link("flow", "Its block"),
      dagOf(detail, insts) !== undefined && link("dag", "Its DAG"),
      regionOf(detail, insts) !== undefined && link("schedule", "Its schedule"),
    ];
    const hint = origin
      ? "No one IR instruction is behind this line. Labels, padding, the frame and copies belong to none."
      : "Select a line in any column to see what it came from and what it became.";
    status.replaceChildren(
      ...(insts.length ? [h("span", {}, subject, fate), ...links.filter((it) => it !== false)] : [hint]),
    );
  }

  select(selectionOf(route));
  const line = indexIn(route.line, detail.assembly.length);
  if (line !== undefined) assembly.point(line);
  return h(
    "main",
    { class: "workbench" },
    status,
    h(
      "div",
      { class: "panes" },
      panes.map((pane) => pane.element),
    ),
  );
}
