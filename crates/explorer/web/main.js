// The frame around every view, and the choice of view from the address.

/** @import { Detail, FunctionSummary, Route } from "./types.js" */
import { codeView } from "./code.js";
import { dagView } from "./dag.js";
import { detailOf, overview } from "./data.js";
import { clipped, h, note, section } from "./dom.js";
import { flowView } from "./flow.js";
import { historyView } from "./history.js";
import { missesView } from "./misses.js";
import { overviewView } from "./overview.js";
import { currentRoute, href } from "./route.js";
import { scheduleView } from "./schedule.js";
import { summaryView } from "./summary.js";

/** @type {{view: string | undefined, name: string, draw: (fn: FunctionSummary, detail: Detail, route: Route) => HTMLElement}[]} */
const FUNCTION_VIEWS = [
  { view: undefined, name: "Summary", draw: summaryView },
  { view: "optimizer", name: "Optimizer", draw: historyView },
  { view: "code", name: "Code", draw: codeView },
  { view: "flow", name: "Control flow", draw: flowView },
  { view: "dag", name: "DAG", draw: dagView },
  { view: "schedule", name: "Schedule", draw: scheduleView },
];

const app = document.body.appendChild(h("div", { id: "app" }));

/** @param {string} name @param {Route} route @param {boolean} current */
const tab = (name, route, current) =>
  h("a", { id: `tab-${name}`, href: href(route), "aria-current": current && "page" }, name);

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @param {Route} route @returns {HTMLElement[]} */
function functionPage(route) {
  const fn = overview.functions.find((it) => it.name === route.f);
  if (!fn)
    return [
      h(
        "main",
        { class: "document" },
        section("No such function", note(`This report has no function named ${route.f}.`)),
      ),
    ];
  const detail = detailOf(fn);
  const views = detail
    ? FUNCTION_VIEWS.filter((it) => it.view !== "optimizer" || detail.history)
    : FUNCTION_VIEWS.slice(0, 1);
  const chosen = views.find((it) => it.view === route.view) ?? views[0];
  const tabs = views.map((it) => tab(it.name, { f: fn.name, view: it.view }, it === chosen));
  const bar = h(
    "header",
    { class: "function" },
    h("nav", { "aria-label": "Views of the function" }, tabs),
    h("h1", { title: fn.title }, clipped(fn.title, 300)),
  );
  return [bar, detail ? chosen.draw(fn, detail, route) : summaryView(fn, null)];
}

function render() {
  const route = currentRoute();
  const inMisses = !route.f && route.view === "misses";
  const header = h(
    "header",
    {},
    h("strong", {}, "limpid"),
    h(
      "nav",
      { "aria-label": "Views of the module" },
      tab("Overview", {}, !route.f && !inMisses),
      tab("Misses", { view: "misses" }, inMisses),
    ),
    h("code", { title: `limpid ${overview.version}` }, `${overview.input} ${overview.flags}`),
    h("button", { id: "theme", click: toggleTheme }, "Light / dark"),
  );
  // The keyboard's place survives the redrawing.
  const focused = document.activeElement?.id;
  app.replaceChildren(
    header,
    ...(route.f ? functionPage(route) : [inMisses ? missesView(route) : overviewView(route)]),
  );
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (route.at) document.getElementById(String(route.at))?.scrollIntoView();
}

addEventListener("hashchange", render);
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "/" && search && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});
render();
