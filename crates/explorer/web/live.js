// A served page: its flags, the following of its file, and each result beside the last.

/** @import { Change, Comparison, FunctionSummary, LiveResult, Pairs, Route } from "./types.js" */
import { changeTable, comparisonView, pairsTable } from "./changes.js";
import { adopt, ask, detailOf, lastResult, live, result } from "./data.js";
import { cached, h, note, section } from "./dom.js";
import { withStorage } from "./theme.js";

const POLL_MILLISECONDS = 250;
const FLAGS_KEY = `limpid-flags ${location.pathname}`;

const liveStatus = h("p", { class: "banner", role: "alert", hidden: true });
const flagsInput = h("input", { id: "flags", "aria-label": "Flags", placeholder: "-O2", spellcheck: "false" });
const flagsButton = h("button", { id: "compile" }, "Compile");
const flagsForm = h("form", { class: "flags" }, flagsInput, flagsButton);

/** They outlast each drawing, so that typing is not disturbed. */
export const liveControls = { form: flagsForm, status: liveStatus };

/** @param {string} text */
function announce(text) {
  liveStatus.textContent = text;
  liveStatus.hidden = !text;
}

/** Gets the first result, and each later one. @param {() => void} redraw */
export async function follow(redraw) {
  let flags = withStorage(() => sessionStorage.getItem(FLAGS_KEY)) ?? live?.flags ?? "";
  let latest = 0;
  /** The version of the files that was last compiled, or tried. @type {unknown} */
  let tried;

  /** @param {string} wanted */
  async function compile(wanted) {
    const turn = ++latest;
    flagsButton.textContent = "Compiling…";
    try {
      const next = /** @type {LiveResult} */ (await ask("overview", { flags: wanted }));
      if (turn !== latest) return;
      flags = wanted;
      tried = next.version;
      withStorage(() => sessionStorage.setItem(FLAGS_KEY, flags));
      announce("");
      adopt(next);
      redraw();
    } catch (error) {
      const stale = result ? "\nThis is still the last result." : "";
      if (turn === latest) announce(`${/** @type {Error} */ (error).message}${stale}`);
    } finally {
      if (turn === latest) flagsButton.textContent = "Compile";
    }
  }

  flagsInput.value = flags;
  flagsForm.addEventListener("submit", (event) => {
    event.preventDefault();
    compile(flagsInput.value.trim());
  });
  await compile(flags);
  // A file counts as written once it has stayed the same from one look to the next.
  for (let seen; ;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const version = await ask("version", {}).catch(() => undefined);
    if (version === undefined) return announce("The server has stopped.");
    if (version === seen && version !== tried) {
      tried = version;
      await compile(flags);
    }
    seen = version;
  }
}

const bothRuns = () => ({ before: lastResult?.run, after: result?.run });

/** @param {{name: string}} fn */
const listingsOf = async ({ name }) => /** @type {Pairs[]} */ (await ask("listings", { ...bothRuns(), name }));

const comparisons = cached((/** @type {LiveResult} */ after) => ask("comparison", { ...bothRuns(), after: after.run }));

/** @param {Route} route */
export async function moduleChangesView(route) {
  const comparison = /** @type {Comparison} */ (result && (await comparisons(result)));
  return comparisonView(comparison, route, listingsOf);
}

/** @param {FunctionSummary} fn */
export async function changesView(fn) {
  const earlier = lastResult?.overview.functions.find((it) => it.name === fn.name);
  // Its detail brings all its counters.
  const [listings] = await Promise.all([listingsOf(fn), earlier && detailOf(earlier, lastResult)]);
  const names = [...new Set([earlier, fn].flatMap((it) => Object.keys(it?.counters ?? {})))].sort();
  const counters = names.map(
    (name) => /** @type {Change} */ ([name, earlier?.counters[name] ?? 0, fn.counters[name] ?? 0]),
  );
  const changed = counters.filter(([, before, after]) => before !== after);
  return h(
    "main",
    { class: "document" },
    h("p", {}, "Beside the last result, that of ", h("code", {}, lastResult?.overview.flags || "no flags"), "."),
    listings.map(({ title, rows }) => section(title, pairsTable(rows ?? []))),
    listings.length === 0 && section("Assembly", note("The code is the same.")),
    section("Counters", changed.length ? changeTable(changed) : note("No counter changed.")),
  );
}
