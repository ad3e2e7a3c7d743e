// The instructions that missed the fast tier, by cause.

/** @import { FunctionSummary, Route } from "./types.js" */
import { bars } from "./charts.js";
import { family, linkTo, missCount, overview, rankedBy, totalsOf } from "./data.js";
import { clipped, grouped, h, longTable, note, section } from "./dom.js";
import { href } from "./route.js";

const MISSES_AT_ONCE = 100;

/** A missed instruction's text, as a link into its function where the page has that. */
export function missLink(/** @type {FunctionSummary} */ fn, /** @type {FunctionSummary["misses"][number]} */ miss) {
  const text = clipped(miss.text, 160);
  return h("code", {}, fn.hasDetail ? linkTo(fn, { view: "code", inst: miss.inst }, text) : text);
}

/** @param {Route} route */
export function missesView(route) {
  const totals = totalsOf(overview);
  const meaning = overview.isLog
    ? "FastISel hands the DAG a call that it misses, and any other instruction with all above it in its block. LLVM's total counts all those, and its remarks name only the first."
    : "The fast tier compiles -O0 and optnone functions in one pass. An instruction that it cannot select is a miss: that one goes through the selection DAG, which takes longer.";
  if (missCount(totals) === 0) return h("main", { class: "document" }, section("No misses", note(meaning)));
  const all = rankedBy(missCount).flatMap((fn) => fn.misses.map((miss) => ({ fn, miss })));
  const chosen = all.filter(({ miss }) => !route.cause || miss.cause === route.cause);
  const total = route.cause
    ? (totals.counters[`isel-cause.${route.cause}`] ?? 0)
    : family(totals, "isel-cause.").reduce((sum, [, count]) => sum + count, 0);
  const intrinsics = family(totals, "isel-intrinsic.");
  return h(
    "main",
    { class: "document" },
    h("h1", {}, `Misses in ${overview.input}`),
    note(meaning),
    h(
      "div",
      { class: "columns" },
      section(
        "By cause",
        bars(family(totals, "isel-cause."), grouped, (cause) => href({ view: "misses", cause })),
      ),
      !overview.isLog && section("By opcode", bars(family(totals, "isel.NumFastIselFail"))),
      intrinsics.length > 0 && section("By intrinsic", bars(intrinsics)),
    ),
    section(
      route.cause ? `Instructions missed for ${route.cause}` : "Missed instructions",
      note(
        chosen.length < total &&
          `${grouped(chosen.length)} of ${grouped(total)} are listed: the first of each cause in each function. A function's own summary has all. `,
        route.cause && h("a", { href: href({ view: "misses" }) }, "Show every cause."),
      ),
      longTable(
        ["Instruction", "Cause", "Function"],
        chosen,
        ({ fn, miss }) => [missLink(fn, miss), h("span", { class: "unbroken" }, miss.cause), linkTo(fn)],
        MISSES_AT_ONCE,
      ),
    ),
  );
}
