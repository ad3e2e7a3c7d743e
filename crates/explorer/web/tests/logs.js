// A log of LLVM's: its page, and the comparison of two.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fixture, limpid, write } from "./browser.js";

const log = readFileSync(fixture("../../../llvm-log/tests/sample.log"), "utf8");
write("old.log", `${log}<b>a stray line</b>\n`);
write("new.log", log.replaceAll("SHIFT", "TIMES").replace(/(?<!mv )t7/g, "t17"));
limpid("explain", "--llvm-log", "old.log", "-o", "log.html");
limpid("diff", "--llvm-log", "old.log", "new.log", "-o", "logs.html");

export function logTests(test) {
  test("a log has its figures, DAGs, schedules and passes", async (reader) => {
    await reader.open("log.html");
    assert.match(await reader.text(".banner"), /1 of \d+ lines was not understood.*<b>a stray line<\/b>/s);
    assert.equal(await reader.tile("Picks"), "3");
    assert.doesNotMatch(await reader.text("main"), /Code bytes|Compile time/);
    await reader.follow("a:b");
    assert.match(await reader.text("main"), /virtual registers copies/);
    await reader.follow("DAG");
    await reader.click("button", "Selected");
    assert.match((await reader.lines("Sorted text"))[2], /pattern for mul.*SHIFT/);
    await reader.follow("Schedule");
    await reader.click("button", "Next →");
    assert.match(await reader.text(".pick"), /Instruction 1 beat 0 .*REG-EXCESS, GPR:-1/);
    assert.doesNotMatch(await reader.text("main"), /Estimated cycles|Live at the peak/);
    await reader.follow("Code");
    await reader.click("#earlier");
    assert.deepEqual(await reader.lines("After", ".changed"), ["%2:gpr = LOAD %1:gpr", "%4:gpr = ONE"]);
  });

  test("two logs show where they part, without the renumbering", async (reader) => {
    await reader.open("logs.html");
    assert.match(await reader.text(".changed-function"), /The runs part at the Selected DAG of %bb.0 entry/);
    assert.match(await (await reader.find(".pairs .added", /^t/)).evaluate((it) => it.textContent), /^t7: i32 = TIMES/);
  });
}
