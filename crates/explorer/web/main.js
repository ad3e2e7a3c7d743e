// The frame around every view, and the choice of view from the address.

/** @import { Detail, FunctionSummary, Route } from "./types.js" */
import { codeView } from "./code.js";
import { dagView } from "./dag.js";
import { detailOf, lastResult, live, missCount, overview, result } from "./data.js";
import { h, note, section } from "./dom.js";
import { flowView } from "./flow.js";
import { heatView, moduleHeatView } from "./heat.js";
import { historyView } from "./history.js";
import { changesView, follow, liveControls, moduleChangesView } from "./live.js";
import { missesView } from "./misses.js";
import { overviewView } from "./overview.js";
import { passesView } from "./passes.js";
import { currentRoute, href, notePlace, restorePlace } from "./route.js";
import { scheduleView } from "./schedule.js";
import { summaryView } from "./summary.js";
import { themeButton } from "./theme.js";

/** @typedef {HTMLElement | Promise<HTMLElement>} Drawn */

/** @type {{view?: string, name: string, draw: (route: Route) => Drawn, applies?: () => unknown}[]} */
const MODULE_VIEWS = [
  { name: "Overview", draw: overviewView },
  { view: "heat", name: "Heat", draw: moduleHeatView, applies: () => overview.profile },
  {
    view: "misses",
    name: "Misses",
    draw: missesView,
    applies: () => !overview.isLog || overview.functions.some(missCount),
  },
  { view: "changes", name: "Changes", draw: moduleChangesView, applies: () => lastResult },
];

/**
 * @type {{view?: string, name: string, draw: (fn: FunctionSummary, detail: Detail, route: Route) => Drawn,
 *   applies?: (fn: FunctionSummary, detail: Detail) => unknown}[]}
 */
const FUNCTION_VIEWS = [
  { name: "Summary", draw: summaryView },
  { view: "heat", name: "Heat", draw: heatView, applies: (fn) => fn.heat },
  { view: "optimizer", name: "Optimizer", draw: historyView, applies: (fn) => fn.hasHistory },
  { view: "code", name: "Code", draw: codeView, applies: () => !overview.isLog },
  { view: "code", name: "Code", draw: passesView, applies: (_, detail) => overview.isLog && detail.passes.length },
  { view: "flow", name: "Control flow", draw: flowView, applies: (_, detail) => detail.blocks.length },
  { view: "dag", name: "DAG", draw: dagView, applies: (_, detail) => !overview.isLog || detail.dags.length },
  {
    view: "schedule",
    name: "Schedule",
    draw: scheduleView,
    applies: (_, detail) => !overview.isLog || detail.regions.length,
  },
  { view: "changes", name: "Changes", draw: changesView, applies: () => lastResult },
];

const moduleTabs = h("nav", { "aria-label": "Views of the module" });
const inputName = h("code");
const page = h("div", { id: "page" });
const app = h(
  "div",
  { id: "app" },
  h("header", {}, h("strong", {}, "limpid"), moduleTabs, inputName, live && liveControls.form, themeButton()),
  live && liveControls.status,
  page,
);

/** @param {string} name @param {Route} route @param {boolean} current */
const tab = (name, route, current) =>
  h(
    "a",
    { id: `tab-${route.f ? "function-" : ""}${name}`, href: href(route), "aria-current": current && "page" },
    name,
  );

/** @param {string} title @param {string} text */
const apology = (title, text) => h("main", { class: "document" }, section(title, note(text)));

/** @param {Route} route @returns {Promise<HTMLElement[]>} */
async function functionPage(route) {
  const fn = overview.functions.find((it) => it.name === route.f);
  if (!fn) return [apology("No such function", `This report has no function named ${route.f}.`)];
  const detail = await detailOf(fn);
  const views = detail
    ? FUNCTION_VIEWS.filter((it) => it.applies?.(fn, detail) ?? !it.applies)
    : FUNCTION_VIEWS.slice(0, 1);
  const chosen = views.find((it) => it.view === route.view) ?? views[0];
  const tabs = views.map((it) => tab(it.name, { f: fn.name, view: it.view, inst: route.inst }, it === chosen));
  const bar = h(
    "header",
    { class: "function" },
    h("nav", { "aria-label": "Views of the function" }, tabs),
    h("h1", { title: fn.fullName }, fn.title),
  );
  return [bar, detail ? await chosen.draw(fn, detail, route) : summaryView(fn, null)];
}

/** The selection goes along to the function's other views. */
function updateTabs() {
  for (const link of page.querySelectorAll("header.function a")) {
    const target = Object.fromEntries(new URLSearchParams(link.getAttribute("href")?.slice(1)));
    link.setAttribute("href", href({ ...target, inst: currentRoute().inst }));
  }
}

let drawings = 0;

async function render() {
  if (live && !result) return;
  const drawing = ++drawings;
  const route = currentRoute();
  const views = MODULE_VIEWS.filter((it) => it.applies?.() ?? !it.applies);
  const chosen = route.f ? undefined : (views.find((it) => it.view === route.view) ?? views[0]);
  app.ariaBusy = "true";
  const drawn = chosen ? (async () => [await chosen.draw(route)])() : functionPage(route);
  const parts = await drawn.catch((/** @type {Error} */ error) => [
    apology("This view cannot be shown", error.message),
  ]);
  if (drawing !== drawings) return;
  // The keyboard's place survives the redrawing.
  const focused = document.activeElement?.id;
  moduleTabs.replaceChildren(...views.map((it) => tab(it.name, { view: it.view }, it === chosen)));
  inputName.textContent = live ? overview.input : `${overview.input} ${overview.flags}`;
  if (overview.isLog) liveControls.form.remove();
  inputName.title = `limpid ${overview.version}`;
  page.replaceChildren(...parts);
  app.ariaBusy = "false";
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  restorePlace();
}

document.body.append(app);
addEventListener("hashchange", render);
addEventListener("remembered", updateTabs);
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "/" && search && !(document.activeElement instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  }
});
if (live) {
  follow(() => {
    notePlace();
    render();
  });
} else {
  render();
}
