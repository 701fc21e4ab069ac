// Two markers at once, and blind marking.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { at, choose, comment, Desk, FLOORED, mark, MEAN, problem, program, RIGHT, saved, type } from "./support.js";

const SIX = Object.fromEntries([..."abcdef"].map((letter) => [`student-${letter}`, RIGHT]));

test("two markers work on one folder at once, each on their share, and the report compares them", async (context) => {
  const desk = Desk.of(context, SIX);
  desk.grader("assign", "out", "--markers", "a,b");
  const [first, second] = [await desk.review("out", "--marker", "a"), await desk.review("out", "--marker", "b")];
  await Promise.all([type(first, "m15\njm12\njm9\n"), type(second, "m3\njm3\njm3\n")]);
  await Promise.all([first.getByText("a: 3 of 3 marked").waitFor(), second.getByText("b: 3 of 3 marked").waitFor()]);
  const { submissions } = desk.results();
  const shareOf = (marker) => submissions.filter((submission) => submission.marker === marker);
  assert.deepEqual(["a", "b"].map((marker) => shareOf(marker).map((submission) => submission.score)), [[30, 27, 24], [18, 18, 18]]);
  assert.equal(fs.existsSync(desk.path("out/adjustments.csv")), false);

  const figures = await (await desk.report("index.html")).innerText("#markers");
  assert.match(figures, /a\s+3 of 3\s+80% ± 16, 60 to 100%\s+100% ± 0[^]*b\s+3 of 3\s+20% ± 0, 20 to 20%\s+100%/);
  assert.match(figures, /identical[^]*15 by hand: student-. from a[^]*3 by hand: student-. from b/);

  await first.getByRole("button", { name: "Whole class" }).click();
  await choose(first, shareOf("b")[2].student);
  await type(first, "m6");
  await mark(second, 4);
  await first.keyboard.press("Enter");
  await problem(first, /Style: 6.*to 4 from b/).waitFor();
});

test("marks from copies that were offline meet as a conflict, and one is chosen", async (context) => {
  const desk = Desk.of(context, { "student-a": RIGHT, "student-b": RIGHT });
  desk.grader("assign", "out", "--markers", "a,b", "--move", "student-a=a", "--move", "student-b=b");
  fs.cpSync(desk.path("out"), desk.path("copy"), { recursive: true });
  const [first, second] = [await desk.review("out", "--marker", "a"), await desk.review("copy", "--marker", "b")];
  await mark(first, 5);
  await mark(second, 6);
  await second.getByRole("button", { name: "Whole class" }).click();
  await choose(second, "student-a");
  await mark(second, 9);
  fs.cpSync(desk.path("copy/markers/b"), desk.path("out/markers/b"), { recursive: true });
  await first.locator(".conflict-card", { hasText: /5 from a[^]*9 from b/ }).waitFor();
  assert.deepEqual(desk.totals(), [null, 21]);
  await first.locator(".conflict-card p", { hasText: "from b" }).getByRole("button").click();
  await first.getByText("a: 1 of 1 marked").waitFor();
  assert.deepEqual(desk.totals(), [24, 21]);
});

test("hidden names are never sent, stay hidden after a restart, and leave code as it is", async (context) => {
  const withMax = `# By max etudiant, 2001\n${program("print(max(a + b, 0) // 2)  # Max's own, with Xi Learner")}`;
  const desk = new Desk(context, MEAN, {
    "class/Max Étudiant_2001_assignsubmission_file/MaxEtudiantLab3.py": withMax,
    "class/Xi Learner_2002_assignsubmission_file/XiLearnerLab3.py": `# Xi wrote this\nprint("Xi Learner")\nraise ValueError\n`,
    "class/Pupil C_2003_assignsubmission_file/PupilCLab3.py": `${FLOORED}oops(\n`,
  });
  const before = await desk.review();
  await at(before, "Max Étudiant");
  await type(before, "m9\tGood, Max\ng");
  await comment(before, "Ask Xi about this, Max.");
  await before.keyboard.press("h");
  await before.getByText("# By [name]").waitFor();
  await desk.stop();

  const address = await desk.serve();
  const page = await desk.open(address);
  const sent = [await (await fetch(`${address}class`)).text()];
  for (const { key, causes } of JSON.parse(sent[0]).students) {
    const paths = [`student/${key}`, ...causes.map((cause) => `cause/${cause.key}`)];
    for (const path of paths) sent.push(await (await fetch(address + path)).text());
  }
  sent.push(await (await fetch(`${address}report/index.html`)).text());
  assert.doesNotMatch(sent.join("\n"), /tudiant|Max|\bXi|Learner|Pupil|\b200[123]\b/);

  await page.locator("#students a", { hasText: "✓" }).click();
  await page.getByText("print(max(a + b, 0) // 2)  # [name]'s own").waitFor();
  await type(page, "m8\n");
  await saved(page);
  assert.match(desk.read("out/adjustments.csv"), /8,.*Good, Max/);
});
