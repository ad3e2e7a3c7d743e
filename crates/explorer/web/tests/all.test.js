// Clicks through every kind of page. Starting a browser takes longer than most tests, so all share one process.

import { inEverySetting } from "./browser.js";
import { comparisonTests } from "./comparison.js";
import { heatTests } from "./heat.js";
import { liveTests } from "./live.js";
import { logTests } from "./logs.js";
import { reportTests } from "./report.js";

inEverySetting((test) =>
  [reportTests, comparisonTests, heatTests, liveTests, logTests].forEach((declare) => declare(test)),
);
