// The page of `limpid explain --serve`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { emit, fixture, folder, write } from "./browser.js";

emit(fixture("optimized.c"), "served.bc", "-O2", "-Xclang", "-disable-llvm-passes");
write("rebuilt.c", "int total(int x) { return x * 1234; }\nint added(void) { return 1; }\n");
emit("rebuilt.c", "rebuilt.bc", "-O2");
const bytesOf = (name) => readFileSync(join(folder, name));

async function serving(reader, flags, body) {
  write("live.bc", bytesOf("served.bc"));
  const server = spawn(process.env.LIMPID, ["explain", "--serve", "live.bc", ...flags], { cwd: folder });
  try {
    const [address] = await once(server.stdout, "data");
    await reader.open(String(address).trim());
    await body();
  } finally {
    server.kill();
  }
}

async function compileWith(reader, flags) {
  await reader.page.$eval("#flags", (it) => (it.value = ""));
  await reader.page.type("#flags", flags);
  await reader.page.keyboard.press("Enter");
}

export function liveTests(test) {
  test("a served page has any function's detail, and shows the result of new flags beside the last", (reader) =>
    serving(reader, ["-O2", "-optimize"], async () => {
      await reader.click(".functions a", "total");
      await reader.find("td", "TotalInstructionCount");
      await reader.follow("Optimizer");
      await reader.find(".remark.passed", /squared/);
      await reader.follow("Summary");
      await compileWith(reader, "-O0");
      await reader.find(".tiles .last");
      assert.match(await reader.tile("Code bytes"), /^\d+, was \d+$/);
      await reader.click(".function a", "Changes");
      await reader.find(".added", /call.*squared/);
      await reader.click("nav a", "Changes");
      assert.deepEqual((await reader.texts(".changed-function h3")).toSorted(), ["kept", "squared", "total"]);
      await reader.find(".pairs .added");
      await compileWith(reader, "-O2 -trace-json=<b>");
      await reader.find("[role=alert]", /-trace-json=<b> cannot be given in the page/);
      await reader.reload();
      assert.equal(await reader.page.$eval("#flags", (it) => it.value), "-O0");
    }));

  test("it follows the file, and keeps its result while that is half written", (reader) =>
    serving(reader, [], async () => {
      await reader.click(".functions a", "total");
      await reader.follow("Code");
      write("live.bc", bytesOf("rebuilt.bc").subarray(0, 1000));
      await reader.find("[role=alert]", /live\.bc[^]*still the last result/);
      await reader.follow("Control flow");
      await reader.follow("Code");
      assert.match(String(await reader.lines("Assembly")), /squared/);
      write("next.bc", bytesOf("rebuilt.bc"));
      renameSync(join(folder, "next.bc"), join(folder, "live.bc"));
      await reader.find('[aria-label="Assembly"] .line', /1234/);
      assert.equal(await reader.text("[role=alert]"), "");
    }));
}
