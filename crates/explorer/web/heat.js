// Functions, source lines, blocks, instructions and spills, ranked by what they cost at run time.

/** @import { Detail, FunctionSummary } from "./types.js" */
import { costsOf, hottestOf, shareOfRun, spillCostInWords } from "./costs.js";
import { detailOf, linkTo, overview, rankedBy, sourceOf } from "./data.js";
import { clipped, counted, h, longTable, note, section } from "./dom.js";
import { href } from "./route.js";
import { valuesIn } from "./values.js";

/** @typedef {{fn: FunctionSummary, detail: Detail}} Detailed */
/** @typedef {Detailed & {key: number}} Place */

/** How many of the hottest functions the module's rankings look into, and its findings. */
const RANKED_FUNCTIONS = 10;
const FOUND_FUNCTIONS = 3;

/** @param {FunctionSummary} fn */
export const heatOf = (fn) => fn.heat;

/** @param {number} count @returns {Promise<Detailed[]>} */
async function hottestWithDetail(count) {
  const hottest = rankedBy(heatOf).slice(0, count);
  const details = await Promise.all(hottest.map((fn) => detailOf(fn)));
  return details.flatMap((detail, index) => (detail ? [{ fn: hottest[index], detail }] : []));
}

/** @param {number} cost @param {number} most */
const costCell = (cost, most) =>
  h("div", { class: "cost", style: `--heat: ${Math.round((100 * cost) / most)}%` }, shareOfRun(cost));

/** @param {Place} place */
function sourceLink({ fn, detail, key }) {
  const { file, line, insts } = detail.source[key];
  return linkTo(fn, { view: "code", inst: insts.join(",") }, `${file}:${line}`);
}

/** @param {Place} place */
function blockLink({ fn, detail, key }) {
  const { label, depth } = detail.blocks[key];
  return [linkTo(fn, { view: "flow", block: key }, `%${label}`), depth ? `, in ${counted(depth, "loop")}` : ""];
}

/** @param {Place} place */
function instructionCell({ fn, detail, key }) {
  const [text, inst] = detail.assembly[key];
  const source = sourceOf(detail, inst);
  const [before, , lookBefore] = detail.assembly[key - 1] ?? [];
  const spill = detail.spillCode.find(([line]) => line === key);
  return [
    h("code", {}, linkTo(fn, { view: "code", inst: inst ?? undefined, line: key }, clipped(text, 80))),
    spill && h("span", { class: "tag" }, spill[2] ? "spill" : "reload"),
    source && h("span", { class: "muted" }, ` ${source.file}:${source.line}`),
    !overview.profile?.isExact &&
      lookBefore === "" &&
      h("span", { class: "muted" }, " after ", h("code", {}, clipped(before, 60))),
  ];
}

/** @type {[title: string, column: string, kind: keyof ReturnType<typeof costsOf>, cell: (place: Place) => import("./dom.js").Child[]][]} */
const RANKINGS = [
  [
    "Source lines",
    "Line",
    "sourceLines",
    (it) => [sourceLink(it), " ", h("code", {}, clipped(it.detail.source[it.key].text?.trim() ?? "", 120))],
  ],
  [
    "Spills",
    "The value whose spill code it is",
    "spills",
    (it) => [`%${it.key}: `, valuesIn(it.fn, it.detail, it.key)],
  ],
  ["Blocks", "Block", "blocks", blockLink],
  ["Instructions", "Instruction", "lines", instructionCell],
];

/** @param {Detailed[]} functions @param {boolean} namesThem */
function rankings(functions, namesThem) {
  return RANKINGS.map(([title, column, kind, cell]) => {
    const places = functions.flatMap((it) =>
      [...costsOf(it.detail)[kind]].map(([key, cost]) => ({ ...it, key, cost })),
    );
    places.sort((a, b) => b.cost - a.cost);
    const row = (/** @type {(typeof places)[number]} */ place) => [
      costCell(place.cost, places[0].cost),
      [...cell(place), namesThem && h("span", { class: "muted" }, " in ", linkTo(place.fn, { view: "heat" }))],
    ];
    return places.length > 0 && section(title, longTable(["Cost", column], places, row));
  });
}

const unitNote = () =>
  `A cost is a share of the whole run, by ${overview.profile?.unit}.` +
  (overview.profile?.isExact ? "" : " A sample often lands just after the instruction that took the time.");

/** @param {FunctionSummary} fn @param {Detail} detail */
export function heatView(fn, detail) {
  const lack = !costsOf(detail).lines.size
    ? " The profile has no addresses within it."
    : !detail.source.length && " Build the module with -g to rank its source lines.";
  return h(
    "main",
    { class: "document ranked" },
    h("p", {}, `This function takes ${shareOfRun(fn.heat)}. ${unitNote()}`, lack),
    rankings([{ fn, detail }], false),
  );
}

export async function moduleHeatView() {
  const hot = rankedBy(heatOf);
  const detailed = await hottestWithDetail(RANKED_FUNCTIONS);
  const together = (/** @type {FunctionSummary[]} */ functions) =>
    shareOfRun(functions.reduce((sum, fn) => sum + fn.heat, 0));
  const row = (/** @type {FunctionSummary} */ fn) => [costCell(fn.heat, hot[0].heat), linkTo(fn, { view: "heat" })];
  return h(
    "main",
    { class: "document ranked" },
    h("p", {}, `This module's code takes ${together(hot)}. ${unitNote()}`),
    hot.length > 0 && section("Functions", longTable(["Cost", "Function"], hot, row)),
    detailed.length < hot.length &&
      note(
        `What follows is from ${detailed.length} of those functions, which take ${together(detailed.map((it) => it.fn))}.`,
      ),
    rankings(detailed, detailed.length > 1),
  );
}

/** Sentences about the hottest functions. @returns {Promise<import("./dom.js").Child[][]>} */
export async function heatFindings() {
  const hot = rankedBy(heatOf);
  const details = new Map((await hottestWithDetail(FOUND_FUNCTIONS)).map(({ fn, detail }) => [fn, detail]));
  const notable = hot.slice(0, FOUND_FUNCTIONS).filter((fn) => fn.heat >= hot[0].heat / 20);
  const found = notable.map((fn, rank) => {
    const opening = [
      linkTo(fn, { view: "heat" }),
      `${rank ? "" : " is the hottest function. It"} takes ${shareOfRun(fn.heat)} of the run`,
    ];
    const detail = details.get(fn);
    if (!detail) return [...opening, "."];
    const { sourceLines, blocks, spills } = costsOf(detail);
    const [key, cost] = hottestOf(sourceLines) ?? hottestOf(blocks) ?? [];
    const place =
      key === undefined ? [] : sourceLines.size ? [sourceLink({ fn, detail, key })] : blockLink({ fn, detail, key });
    return [
      ...opening,
      ...(cost ? [`, with ${shareOfRun(cost)} in `, ...place] : []),
      ".",
      ...(spills.size ? [" Its ", linkTo(fn, {}, "spill code"), spillCostInWords(detail)] : []),
    ];
  });
  const all = h("a", { href: href({ view: "heat" }) }, counted(hot.length, "function"));
  return hot.length > notable.length ? [...found, [all, " of this module are in the profile."]] : found;
}
