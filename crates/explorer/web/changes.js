// Two runs side by side: their counters, and every function that changed, a page at a time.

/** @import { Change, Comparison, FunctionChange, Pairs, Route } from "./types.js" */
import { banners, counted, grouped, h, longTable, matchesSearch, note, searchBox, section, table } from "./dom.js";
import { href, indexIn, remember } from "./route.js";

const FUNCTIONS_ON_A_PAGE = 20;
const CHANGE_HEADINGS = ["Counter", "Before", "After", "Change", "%"];

/** @param {number} value */
export const signed = (value) => `${value < 0 ? "−" : "+"}${grouped(Math.abs(value))}`;

/** @param {Change} change */
function changeCells([name, before, after]) {
  const share = before ? `${signed(Math.round((1000 * (after - before)) / before) / 10)}%` : "new";
  return [name, before, after, ...[signed(after - before), share].map((text) => h("div", { class: "number" }, text))];
}

/** @param {Change[]} changes */
export const changeTable = (changes) => table(CHANGE_HEADINGS, changes.map(changeCells));

/** @param {NonNullable<Pairs["rows"]>} rows */
export function pairsTable(rows) {
  const row = (/** @type {(typeof rows)[number]} */ pair) => {
    if (!pair) return h("tr", {}, h("td", { colspan: 2, class: "muted" }, "⋯"));
    const [differs, ...sides] = pair;
    const look = (/** @type {number} */ side) => differs && sides[side] !== null && ["removed", "added"][side];
    return h(
      "tr",
      {},
      sides.map((text, side) => h("td", { class: look(side) }, text)),
    );
  };
  return h("table", { class: "pairs" }, h("tr", {}, h("th", {}, "Before"), h("th", {}, "After")), rows.map(row));
}

/**
 * @param {FunctionChange} fn
 * @param {boolean} isOpen
 * @param {(fn: FunctionChange) => Promise<Pairs[]>} listingsOf
 */
function changedFunction(fn, isOpen, listingsOf) {
  const listings = fn.listings.map(({ title }) => {
    const body = h("div");
    const fill = async () => {
      if (body.hasChildNodes()) return;
      const found = listingsOf(fn).then((all) => pairsTable(all.find((it) => it.title === title)?.rows ?? []));
      body.replaceChildren(await found.catch((/** @type {Error} */ error) => note(error.message)));
    };
    return h("details", { open: isOpen, toggle: fill }, h("summary", {}, title), body);
  });
  return h(
    "section",
    { class: "changed-function" },
    h("h3", { title: fn.fullName }, fn.title),
    fn.partsAt && h("p", {}, `The runs part at ${fn.partsAt}.`),
    fn.counters.length > 0 ? changeTable(fn.counters) : note("No counter changed."),
    listings,
  );
}

/**
 * @param {Comparison} comparison
 * @param {Route} route
 * @param {(fn: FunctionChange) => Promise<Pairs[]>} listingsOf
 */
export function comparisonView({ before, after, counters, functions, notices }, route, listingsOf) {
  const search = searchBox(route.q, () => {
    remember({ q: search.value, page: undefined });
    draw(0);
  });
  const list = h("div");

  /** @param {number} wanted */
  function draw(wanted) {
    const matching = functions.filter((fn) => matchesSearch(fn, search.value));
    const pages = Math.ceil(matching.length / FUNCTIONS_ON_A_PAGE);
    const page = wanted < pages ? wanted : 0;
    const first = page * FUNCTIONS_ON_A_PAGE;
    const shown = matching.slice(first, first + FUNCTIONS_ON_A_PAGE);
    const turn = (/** @type {number} */ to, /** @type {string} */ text) =>
      to >= 0 && to < pages && h("a", { href: href({ ...route, q: search.value, page: to, at: "changed" }) }, text);
    const range = pages > 1 ? `${grouped(first + 1)} to ${grouped(first + shown.length)} of ` : "";
    const pager = () =>
      h(
        "p",
        { class: "toolbar pager" },
        turn(page - 1, "← Previous"),
        h("span", {}, range + counted(matching.length, "function")),
        turn(page + 1, "Next →"),
      );
    const sections = shown.map((fn, index) => changedFunction(fn, index === 0, listingsOf));
    list.replaceChildren(pager(), ...sections, ...(pages > 1 ? [pager()] : []));
  }

  draw(indexIn(route.page) ?? 0);
  return h(
    "main",
    { class: "document" },
    h("h1", {}, "Comparison"),
    banners(notices),
    h("p", {}, "Before: ", h("code", {}, before), h("br"), "After: ", h("code", {}, after)),
    section(
      "Counters",
      counters.length ? longTable(CHANGE_HEADINGS, counters, changeCells, 12) : note("No counter changed."),
    ),
    functions.length > 0 && [h("h2", { id: "changed" }, "Functions that changed"), search, list],
  );
}
