// The page of `limpid diff`.

/** @import { Comparison } from "./types.js" */
import { comparisonView } from "./changes.js";
import { embedded, h } from "./dom.js";
import { currentRoute, restorePlace } from "./route.js";
import { themeButton } from "./theme.js";

const comparison = /** @type {Comparison} */ (embedded("comparison"));
const app = document.body.appendChild(h("div", { id: "app" }));

function render() {
  app.replaceChildren(
    h("header", {}, h("strong", {}, "limpid"), h("code", {}, "diff"), themeButton()),
    comparisonView(comparison, currentRoute(), async (fn) => fn.listings),
  );
  restorePlace();
}

addEventListener("hashchange", render);
render();
