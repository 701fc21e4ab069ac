// Comments: where they go, what they cost, and whom they reach.

import assert from "node:assert/strict";
import { test } from "node:test";

import { at, choose, comment, Desk, FLOORED, mark, program, RIGHT, saved, type } from "./support.js";

const linesOf = (desk) => desk.results().submissions.map((submission) => (submission.comments ?? []).map((one) => one.line));

test("a comment on the second of two equal lines follows a resubmission", async (context) => {
  const twice = `total = 0\ntotal += int(input())\ncount = 2\ntotal += int(input())\nprint(total / count)\n`;
  const desk = Desk.of(context, { "student-a": twice, "student-b": RIGHT });
  const page = await desk.review();
  await page.locator(".line").nth(3).click();
  await comment(page, "Use a loop.");
  desk.write("class/student-a/main.py", `# 1\n# 2\n# 3\n# 4\n${twice}`);
  desk.grade();
  await page.reload();
  await page.locator("[data-line='8'] + .comment-row").waitFor();
  assert.deepEqual(linesOf(desk), [[8], []]);
  await page.getByRole("button", { name: "Remove" }).click();
  await saved(page);
  assert.deepEqual(linesOf(desk), [[], []]);
});

test("a comment to everyone lists them first, reaches one mistake only, and leaves flags", async (context) => {
  const desk = Desk.of(context, {
    "student-a": FLOORED,
    "student-b": FLOORED,
    "student-c": program("print(round((a + b) / 2))"),
    "student-d": program("mean = (b + a) // 2\nprint(mean)"),
    "student-e": FLOORED,
  });
  desk.write("out/adjustments.csv", "student,group,mark\nstudent-b,style,5\n");
  const page = await desk.review();
  await choose(page, "student-d");
  await mark(page, 5);
  desk.write("class/student-b/main.py", `# Again\n${FLOORED}`);
  desk.write("class/student-d/main.py", `\n\n${desk.read("class/student-d/main.py")}`);
  desk.grade();
  await choose(page, "student-a");
  await page.getByRole("button", { name: "Comment to everyone" }).click();
  await page.locator("#recipients").getByLabel("student-e").uncheck();
  assert.deepEqual(await page.locator("#recipients label").allInnerTexts(), [
    "student-a\n3: print((a + b) // 2)",
    "student-b\n4: print((a + b) // 2)",
    "student-d\n5: mean = (b + a) // 2",
    "student-e\n3: print((a + b) // 2)",
  ]);
  await comment(page, "// drops the fraction.", "1");
  assert.deepEqual(linesOf(desk), [[3], [4], [], [5], []]);
  assert.deepEqual(desk.results().submissions.map((submission) => Boolean(submission.look_again)), [false, true, false, true, false]);

  const report = await desk.report("index.html");
  const headings = await report.locator("#mistakes h3").allInnerTexts();
  assert.match(headings.join("\n"), /^4 .*\/\/ for \/ .*\n1 [^\n]*$/);
});

test("one comment on two lines shows its deduction once", async (context) => {
  const desk = Desk.of(context, { "student-a": RIGHT, "student-b": RIGHT });
  const page = await desk.review();
  await mark(page, 10);
  await page.locator(".line").nth(0).click();
  await comment(page, "Name this.", "5");
  await page.locator(".line").nth(1).click();
  await page.locator("#library").getByRole("button", { name: "Name this." }).click();
  await saved(page);
  assert.equal(desk.totals()[0], 20);
  const feedback = await desk.report("feedback/student-a.html");
  for (const text of [await page.innerText(".code"), await feedback.innerText("main")]) {
    assert.deepEqual(text.match(/−5|taken off once/g), ["−5", "taken off once"]);
  }
});

test("a line is reached by keys, a deduction has a limit, and an unused comment can be deleted", async (context) => {
  const desk = Desk.of(context, { "student-a": RIGHT, "student-b": FLOORED });
  const page = await desk.review();
  await type(page, "/b student\nl");
  await at(page, "student-b");
  await page.keyboard.press("ArrowUp");
  await type(page, "\nToo much\t500\n");
  await page.getByText("from 0 to 30").waitFor();
  await comment(page, "Unwanted", "0,5");
  assert.deepEqual(linesOf(desk), [[], [2]]);

  await page.getByRole("button", { name: "Remove" }).click();
  await saved(page);
  await page.keyboard.press("g");
  await page.getByRole("button", { name: "Delete" }).click();
  await page.keyboard.press("Escape");
  await saved(page);
  assert.deepEqual(JSON.parse(desk.read("out/comments.json")).comments, {});
});
