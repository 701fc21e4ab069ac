// Nothing that a marker types is lost, or goes to the wrong student.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";

import { at, choose, comment, delay, Desk, FLOORED, mark, markField, MEAN, problem, RIGHT, RUBRIC, saved, type } from "./support.js";

const THREE = { "student-a": RIGHT, "student-b": RIGHT, "student-c": RIGHT };

test("two tabs that mark one student get a conflict, and undo takes back only one's own", async (context) => {
  const desk = Desk.of(context, THREE);
  const address = await desk.serve();
  const [first, second] = [await desk.open(address), await desk.open(address)];
  await type(second, "m7");
  await mark(first, 5);
  await second.evaluate(() => dispatchEvent(new Event("focus")));
  await second.getByText("1 of 3 marked").waitFor();
  await second.keyboard.press("Enter");
  await problem(second, /student-a: Conflict. Mark for Style: 7.*to 5 from/).waitFor();
  assert.equal(desk.totals()[0], 20);
  await second.getByRole("button", { name: "Use mine" }).click();
  await saved(second);
  assert.equal(desk.totals()[0], 22);

  await first.keyboard.press("z");
  await saved(first, "Not undone: it has been changed again since");
  await first.keyboard.press("z");
  await saved(first, "Nothing of yours to undo");
  assert.equal(desk.totals()[0], 22);
  await second.keyboard.press("z");
  await saved(second, "Undone");
  assert.equal(desk.totals()[0], 20);
});

test("two tabs that edit one comment get a conflict with both wordings", async (context) => {
  const desk = Desk.of(context, THREE);
  const address = await desk.serve();
  const first = await desk.open(address);
  await first.keyboard.press("g");
  await comment(first, "Original");
  const second = await desk.open(address);
  for (const page of [first, second]) await page.getByRole("button", { name: "Edit" }).click();
  await comment(first, "One wording");
  await second.fill("#comment-text", "Another wording");
  await second.keyboard.press("Control+Enter");
  await problem(second, /Another wording.*One wording/).getByRole("button", { name: "Keep theirs" }).click();
  assert.equal(desk.results().submissions[0].comments[0].text, "One wording");
  assert.equal(await second.isVisible("#problems"), false);
});

test("undo outlives the tab and the server, and the history says who changed what", async (context) => {
  const desk = Desk.of(context, THREE);
  const before = await desk.review("out", "--marker", "a");
  await choose(before, "student-b");
  await mark(before, 4);
  await mark(before, 6);
  await desk.stop();
  const page = await desk.review("out", "--marker", "a");
  await page.keyboard.press("z");
  await saved(page, "Undone");
  await at(page, "student-b");
  assert.deepEqual(desk.totals(), [null, 19, null]);
  await page.click("#history summary");
  assert.match(await page.innerText("#history"), /Style: 4, was 6\s+Undone by a, .*\d:\d\d[^]*Style: 6, was 4\s+By a,[^]*Style: 4\s+By a,/);
});

test("an undo that is slow does not take the marker away from the student whom they have gone on to", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  await mark(page, 4);
  const release = await delay(page, "**/change");
  await type(page, "zjm");
  await at(page, "student-b");
  release();
  await saved(page, "Undone (student-a)");
  await type(page, "5\n");
  await saved(page);
  assert.deepEqual(desk.totals(), [null, 20, null]);
});

test("a save whose outputs cannot be written says so, and is not lost", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  fs.rmSync(desk.path("out/grades.csv"));
  fs.mkdirSync(desk.path("out/grades.csv"));
  await type(page, "m4\n");
  await problem(page, /student-a.*Saved, but the outputs are behind/).waitFor();
  fs.rmdirSync(desk.path("out/grades.csv"));
  await page.getByRole("button", { name: "Try again" }).click();
  await saved(page);
  assert.match(desk.read("out/grades.csv"), /student-a,,19,19/);
});

test("marks typed ahead of the panes and the saves each go to the student meant", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  const releases = [await delay(page, "**/student/*"), await delay(page, "**/change")];
  await type(page, "m2\nm3\njm12\njm19");
  await page.keyboard.press("Backspace");
  await type(page, "\tNeat\n");
  releases.forEach((release) => release());
  await page.getByText("3 of 3 marked").waitFor();
  await saved(page);
  assert.deepEqual(desk.totals(), [18, 27, 16]);
  assert.match(desk.read("out/feedback/student-c.html"), /Neat/);
});

test("marking goes on during a regrade, and work that changed meanwhile is flagged", async (context) => {
  const desk = Desk.of(context, THREE, MEAN.replace("[[part]]", "[limits]\nseconds = 20\n[[part]]"));
  const page = await desk.review();
  desk.write("class/student-b/main.py", `import time\ntime.sleep(2)\n${RIGHT}`);
  const regrade = desk.spawn("class", "lab", "class", "--out", "out", "--marks-only");
  const finished = once(regrade, "exit");
  // The regrade has the folder's lock for as long as it has this folder.
  while (!fs.existsSync(desk.path("out/.fairdice/staged"))) {
    assert.equal(regrade.exitCode, null, "the regrade ended before it was seen to have the lock");
    await page.waitForTimeout(10);
  }
  await type(page, "m3\njm12\nj");
  await at(page, "student-c");
  const sawOldWork = regrade.exitCode === null;
  assert.deepEqual(await finished, [0, null]);
  await saved(page);
  assert.deepEqual(desk.totals(), [18, 27, null]);
  if (sawOldWork) assert.match(desk.results().submissions[1].look_again, /handed in again/);
});

test("a double click on Save, and a save whose answer was lost, take a deduction once", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  await mark(page, 10);
  await page.keyboard.press("g");
  await page.fill("#comment-text", "Say why.");
  await page.fill("#comment-deduction", "2");
  await page.locator("#composer").getByRole("button", { name: "Save" }).dblclick();
  await saved(page);
  assert.equal(desk.totals()[0], 23);

  await page.route("**/change", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await type(page, "gAnother\t3");
  await page.keyboard.press("Control+Enter");
  await problem(page, /student-a.*Another.*does not answer/).getByRole("button", { name: "Try again" }).click();
  await saved(page);
  assert.equal(desk.totals()[0], 20);
});

test("a mark that is refused, or typed without Enter, stays in view with its student's name", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  await type(page, "m99\njm8");
  await at(page, "student-b");
  await choose(page, "student-c");
  await mark(page, 1);
  await page.reload();
  await problem(page, /student-a: Mark for Style: 99.*not from 0 to 15/).waitFor();
  await problem(page, /student-b: Mark for Style: 8.*without Enter/).getByRole("button", { name: "Save it" }).click();
  await saved(page);
  await problem(page, "student-a").getByRole("button", { name: "Open" }).click();
  await mark(page, 9);
  assert.deepEqual(desk.totals(), [24, 23, 16]);
  assert.equal(await page.isVisible("#problems"), false);
});

test("keys that wait for one student never reach another who is clicked meanwhile", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  const release = await delay(page, "**/student/*");
  await type(page, "jm5\n");
  await page.locator("#students a", { hasText: "student-c" }).click();
  release();
  await at(page, "student-c");
  await problem(page, "student-b: The keys m5 Enter").waitFor();
  assert.deepEqual(desk.totals(), [null, null, null]);
});

test("overriding a part whose manual group is empty is said, and is not marking it", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  await page.locator("summary", { hasText: "The mean" }).click();
  await page.getByLabel("Mark for The mean", { exact: true }).fill("20");
  await type(page, "\tAppeal\n");
  await saved(page);
  assert.equal(await page.textContent("#progress-words"), "0 of 3 marked");
  assert.match(desk.results().attention[0].text, /Style has no mark, and one would not count/);
  await mark(page, 3);
  assert.match(await page.innerText(".manual"), /does not count, since the mark of The mean is set by hand/);
  assert.equal(desk.totals()[0], 20);
});

test("a marked student who leaves the download is listed, and the review goes on", async (context) => {
  const desk = Desk.of(context, THREE);
  const page = await desk.review();
  await mark(page, 7);
  fs.rmSync(desk.path("class/student-a"), { recursive: true });
  desk.grade("--forget", "student-a");
  await page.keyboard.press("j");
  await mark(page, 8);
  await at(page, "student-b");
  assert.deepEqual(desk.totals(), [23, null]);
  assert.match(await (await desk.report("index.html")).innerText("#attention"), /student-a is no longer in the download.*marked 7/);
});

test("number keys pick a rubric's levels, and the student sees which were met", async (context) => {
  const desk = Desk.of(context, { ...THREE, "student-d": FLOORED }, MEAN + RUBRIC);
  const page = await desk.review();
  await type(page, "21j12j3");
  await at(page, "student-c");
  await saved(page);
  assert.deepEqual(desk.totals(), [26, 25, null, null]);
  await type(page, "kr1");
  await at(page, "student-b");
  await saved(page);
  assert.equal(desk.totals()[1], 30);
  await mark(page, 2);
  assert.equal(desk.totals()[1], 17);
  assert.match(await page.innerText(".manual"), /typed mark stands/);
  const feedback = await desk.report("feedback/student-a.html");
  assert.match(await feedback.innerText("main"), /Names: Some are vague\s+5\/9\s+Layout: Tidy\s+6\/6/);
});

test("a group that the grader could not decide is marked like a manual one", async (context) => {
  const suite = "[[part.group]]\nid = 'unit'\npoints = 5\nsuite = 'test_mean.py'\n";
  const unit = "import unittest\nfrom main import half\nclass Half(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(half(5), 2.5)\n";
  const source = (first) => `import sys\ndef half(x):\n    ${first}\n    return x / 2\nif __name__ == "__main__":\n    print((int(input()) + int(input())) / 2)\n`;
  const desk = new Desk(context, MEAN + suite, {
    "lab/test_mean.py": unit,
    "class/student-a/main.py": source("sys._getframe(1).f_locals"),
    "class/student-b/main.py": source("pass"),
  });
  assert.equal(desk.results().submissions[0].parts[0].groups[2].verdict, "pending");
  const page = await desk.review();
  await type(page, "m10\nm4\n");
  await page.getByText("1 of 2 marked").waitFor();
  assert.equal(await markField(page).inputValue(), "10");
  const [submission] = desk.results().submissions;
  assert.deepEqual([submission.score, submission.graded_score], [29, 29]);
});
