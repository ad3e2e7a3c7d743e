// Reports with a profile. Callgrind counts exactly, so its figures can be checked.

import assert from "node:assert/strict";
import { emit, fixture, limpid, run } from "./browser.js";

const FLAGS = ["-O2", "-relocation-model=pic"];
emit(fixture("hot.c"), "hot.bc", "-O2");
limpid("llc", "hot.bc", ...FLAGS, "-filetype=obj", "-o", "hot.o");
run("clang-22", "hot.o", "-Wl,--strip-debug", "-o", "hot");
run("valgrind", "--tool=callgrind", "--dump-instr=yes", "--callgrind-out-file=hot.out", "./hot");
limpid("explain", "hot.bc", ...FLAGS, "--profile=hot.out", "-o", "hot.html");
limpid("explain", "hot.bc", "-O0", "--profile=hot.out", "-o", "other.html");

export function heatTests(test) {
  test("the findings start with the hottest function, and lead to its line and its spills", async (reader) => {
    await reader.open("hot.html");
    const [finding] = await reader.texts(".findings li");
    assert.match(
      finding,
      /^hot is the hottest function\. It takes 9\d\.\d% of the run, with .* in hot\.c:16\. Its spill code takes/,
    );
    assert.deepEqual((await reader.texts(".functions tbody a")).slice(0, 2), ["hot", "large"]);
    await reader.follow("hot");
    assert.deepEqual(await reader.texts("h2"), ["Source lines", "Spills", "Blocks", "Instructions"]);
    const [line, spill, block] = await reader.texts("tbody tr:first-child");
    assert.match(line, /hot\.c:16/);
    assert.match(spill, /= phi i64/);
    assert.match(block, /^9\d\.\d%%\d+, in 1 loop$/);
    await reader.click("section:last-child td a");
    await reader.find(".line.pointed .cost", /^\d\.\d%$/);
    await reader.find('[aria-label="Assembly"] .line:has(.badge)', /^\d\.\d%(spill|reload) %\d+.*\(%rsp\)/);
    await reader.follow("Heat");
    await reader.find("h2", "Functions");
  });

  test("a profile of other code is noticed, and blames nothing", async (reader) => {
    await reader.open("other.html");
    assert.match(await reader.text(".banner"), /^9\d\.\d% of the profile is left out: it is of other code[^]* hot\n/);
    assert.doesNotMatch(await reader.text("main"), /hottest|Run time/);
  });
}
