// The static pages, and how every screen looks.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { at, audit, choose, comment, Desk, FLOORED, mark, MEAN, problem, program, RIGHT, RUBRIC, saved, type } from "./support.js";

const HOSTILE = "<img src=x onerror=document.title=1>";
const PHONE = { viewport: { width: 390, height: 800 } };
const HIDDEN = `[[part.group]]\nid = 'secret'\npoints = 5\nhidden = true\n[[part.group.case]]\nstdin = "-7654\\n1\\n"\nstdout = "-3826.5"\n`;
const LATE = "[late]\ndeadline = 2026-10-05T23:59:00+08:00\nper_day = '10%'\n[[part]]";

/** Grades a download from Blackboard. One student is late, and two have a source or a name that a page must not run. */
function mixedClass(context) {
  const files = [
    ["student-a", "05", RIGHT],
    ["student-b", "05", FLOORED],
    ["student-c", "06", RIGHT],
    ["étudiant-e", "05", `print("</code></pre><script>document.title=1</script>${HOSTILE} ${"long".repeat(60)}")`],
    [HOSTILE, "05", "oops("],
  ].map(([who, day, source]) => [`class/Lab_${who}_attempt_2026-10-${day}-12-00-00_main.py`, source]);
  return new Desk(context, MEAN.replace("[[part]]", LATE) + RUBRIC + HIDDEN, Object.fromEntries(files), "--similar-above", "0.3");
}

test("an extension lifts a late penalty, and a comment's text stays text", async (context) => {
  const desk = mixedClass(context);
  const page = await desk.review();
  const row = () => desk.read("out/grades.csv").split("\n").find((line) => line.startsWith("student-c,"));
  await choose(page, "student-c");
  await mark(page, 10);
  assert.match(row(), /,30,27,yes,-3,1 day late/);
  await page.getByText("Due", { exact: true }).click();
  await page.getByLabel("This student's deadline", { exact: true }).fill("7 Oct 2026");
  await type(page, "\tIll\n");
  await saved(page);
  assert.match(row(), /,30,30,,/);
  await page.keyboard.press("g");
  await comment(page, HOSTILE);
  assert.ok(desk.read("out/feedback/student-c.html").includes("&lt;img"));
  assert.equal(await page.innerText(".comment-row p"), HOSTILE);
});

test("at 390 px the difference in a long line is on the screen", async (context) => {
  const sentence = "The mean of the two numbers that you have typed in is";
  const settings = MEAN.replaceAll('stdout = "', `stdout = "${sentence} `);
  const desk = Desk.of(context, { "student-a": program(`print("${sentence}", (a + b) // 2)`), "student-b": RIGHT }, settings);
  const page = await desk.report("feedback/student-a.html", PHONE);
  const edges = await page.locator("mark").evaluateAll((marks) => marks.map((one) => one.getBoundingClientRect().right));
  assert.ok(edges.length > 0 && edges.every((right) => right <= 390), String(edges));
  await audit(page, "a long line");
});

test("the command on a student's page shows the failure beside their bundle", async (context) => {
  const settings = `format = 1\nname = 'lab'\n[build]\nlanguage = 'python'\n[[part]]\nid = 'main'\nreference = 'reference.py'
[[part.group]]\nid = 'means'\npoints = 10\n[[part.group.case]]\nstdin = "200\\n301\\n"\n`;
  const desk = new Desk(context, settings, { "lab/reference.py": RIGHT, "class/student-a/main.py": FLOORED, "class/student-b/main.py": RIGHT });
  desk.write("home/main.py", FLOORED);
  desk.grader("bundle", "lab", "--out", "home/week-3.zip");
  const page = await desk.report("feedback/student-a.html");
  const command = await page.getByText("To try it again").locator("code").innerText();
  const PATH = `${path.dirname(desk.binary)}:${process.env.PATH}`;
  const { status, stdout } = spawnSync("sh", ["-c", command], { cwd: desk.path("home"), env: { ...desk.env, PATH }, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stdout, /250\.5/);
});

test("staff see a hidden failure in full, and the student does not", async (context) => {
  const desk = Desk.of(context, { "student-a": program("print(abs(a + b) / 2)"), "student-b": RIGHT }, MEAN + HIDDEN);
  const page = await desk.report("index.html");
  await page.locator("#marks").getByRole("link", { name: "student-a" }).click();
  assert.match(await page.innerText("main"), /For staff only[^]*-7654[^]*-3826\.5/);
  await page.getByRole("link", { name: "the student's page" }).click();
  await page.getByText("are hidden").waitFor();
  assert.doesNotMatch(await page.content(), /7654|3826/);
  assert.match(await (await desk.review()).innerText(".side"), /-7654/);

  // Here one cause takes in the hidden failure and a visible one.
  desk.write("class/student-a/main.py", program("print(0)"));
  desk.grade();
  assert.match(await (await desk.report("staff/student-a.html")).innerText("main"), /-7654/);

  desk.write("class/student-a/main.py", RIGHT);
  desk.grade();
  assert.deepEqual(fs.readdirSync(desk.path("out/staff")), []);
});

test("a long matching passage is whole, with its sides in step", async (context) => {
  const steps = Array.from({ length: 45 }, (_, index) => `    x = x * ${index + 2} % ${index + 50}`);
  const source = (lines) => `def mix(x):\n${lines.join("\n")}\n    return x\n${RIGHT}`;
  const spaced = steps.flatMap((line, index) => (index % 4 ? [line] : ["    # Next", line]));
  const desk = Desk.of(context, { "student-a": source(steps), "student-b": source(spaced), "student-c": RIGHT, "student-d": FLOORED });
  desk.grade("--similar-above", "0.3");
  const page = await desk.report("index.html");
  for (const step of [steps[0], steps[20], steps[44]]) {
    const tops = await page.locator("#similar code", { hasText: step.trim() }).evaluateAll((all) => all.map((one) => one.getBoundingClientRect().top));
    assert.deepEqual(tops, [tops[0], tops[0]]);
  }
});

test("a Canvas student has the gradebook's name, and is found by it in any order", async (context) => {
  const book = 'Student,ID,Section,Lab (7)\nPoints Possible,,,30\n"Student, First",1001,s,\n"Student, Second",1002,s,\n';
  const files = { "book.csv": book, "class/studentfirst_1001_5_main.py": RIGHT, "class/studentsecond_1002_6_main.py": RIGHT };
  const desk = new Desk(context, MEAN, files, "--gradebook", "book.csv");
  const report = await desk.report("index.html");
  await report.fill("#search", "Second Student");
  assert.deepEqual(await report.locator("#marks tbody tr:visible td:nth-child(2)").allTextContents(), ["Student, Second"]);
  const review = await desk.review();
  await type(review, "/Second Student\n");
  await at(review, "Student, Second");
});

test("Back keeps two sorts, the search, and the place in the attention list", async (context) => {
  const sources = Array.from({ length: 30 }, (_, index) => [`student-${index + 10}`, index % 6 ? "oops(" : RIGHT]);
  const desk = Desk.of(context, Object.fromEntries(sources), MEAN.split("[[part.group]]\nid = 'style'")[0]);
  const page = await desk.report("index.html");
  const view = async () => ({
    names: await page.locator("#marks tbody tr:visible td:first-child").allTextContents(),
    search: await page.inputValue("#search"),
    place: await page.evaluate(() => [scrollY, document.getElementById("attention-list").scrollTop]),
  });
  await page.fill("#search", "student-2");
  await page.getByRole("button", { name: "Student" }).dblclick();
  await page.getByRole("button", { name: "Total" }).dblclick();
  const link = page.locator("#attention").getByRole("link", { name: "student-39" });
  await link.scrollIntoViewIfNeeded();
  const before = await view();
  assert.deepEqual(before.names.slice(0, 3), ["student-28", "student-22", "student-29"]);
  assert.ok(before.place[1] > 0);
  await link.click();
  await page.getByText("does not compile").waitFor();
  await page.goBack();
  assert.deepEqual(await view(), before);
});

test("labels agree with a mark that an adjustment has restored", async (context) => {
  const desk = Desk.of(context, { "student-a": FLOORED, "student-b": RIGHT });
  desk.write("out/adjustments.csv", "student,group,mark,reason\nstudent-a,means,15,Appeal\nstudent-a,style,15,\n");
  desk.grade();
  const page = await desk.report("feedback/student-a.html");
  assert.match(await page.innerText("main"), /30\/30[^]*Halves set to 15: Appeal[^]*The mean full marks[^]*costs nothing now/);
  assert.equal(await page.locator(".bad").count(), 0);
  assert.equal(await (await desk.report("index.html")).locator("#marks .bad").count(), 0);
});

test("a printed page is whole, in black on white", async (context) => {
  const page = await mixedClass(context).report("feedback/étudiant-e.html", { colorScheme: "dark" });
  await page.emulateMedia({ media: "print" });
  const faults = await page.evaluate(() =>
    [...document.querySelectorAll("body, main *")].filter((node) => {
      const { color, backgroundColor, overflowX } = getComputedStyle(node);
      return color !== "rgb(0, 0, 0)" || backgroundColor !== "rgba(0, 0, 0, 0)" || overflowX !== "visible" || node.matches("details:not([open])");
    }).map((node) => node.tagName),
  );
  assert.deepEqual(faults, []);
});

for (const colorScheme of ["light", "dark"]) {
  for (const width of [390, 1280]) {
    test(`every screen fits and is accessible at ${width} px in the ${colorScheme} theme`, async (context) => {
      const desk = mixedClass(context);
      desk.grader("assign", "out", "--markers", "a,b", "--group", "style=a");
      const options = { colorScheme, viewport: { width, height: 800 }, bypassCSP: true };
      const page = await desk.open(await desk.serve("out", "--marker", "a"), options);
      for (const name of ["étudiant-e", HOSTILE]) {
        await choose(page, name);
        await audit(page, name);
      }
      await choose(page, "student-b");
      await type(page, "12m5\n");
      await saved(page);
      desk.write("out/adjustments.csv", "student,group,mark\nstudent-b,style,7\n");
      await type(page, "m99\n");
      await problem(page, "student-b").waitFor();
      await page.locator(".conflict-card").waitFor();
      await page.locator("#history summary").press("Enter");
      await audit(page, "a conflict");
      await page.getByRole("button", { name: "Comment to everyone" }).first().press("Enter");
      await page.locator("#recipients li").waitFor();
      await audit(page, "a comment to everyone");
      await page.keyboard.press("Escape");
      await page.keyboard.press("?");
      await audit(page, "the keys");
      for (const name of ["index.html", "staff/student-b.html", "feedback/student-b.html", "feedback/étudiant-e.html"]) {
        await page.goto(desk.address(name));
        await audit(page, name);
      }
    });
  }
}

test("a student steps through their program with the buttons and the arrow keys, and values stay text", async (context) => {
  const desk = Desk.of(context, { "student-a": program(`note = "${HOSTILE}"\nprint((a + b) // 2)`), "student-b": RIGHT });
  for (const options of [{}, PHONE]) {
    const page = await desk.report("feedback/student-a.html", options);
    const shown = () => page.locator(".values:visible").innerText();
    assert.match(await shown(), /^Line 4 prints/);
    await page.locator(".turn label:visible", { hasText: "Back" }).click();
    assert.ok((await shown()).includes(`note = '${HOSTILE}'`));
    await page.keyboard.press("ArrowLeft");
    assert.match(await shown(), /^Line 2 runs[^]*b = 3/);
    await audit(page, "the stepper");
  }
  desk.grader("ask", "out", "--out", "out/oral.html");
  await audit(await desk.report("oral.html", PHONE), "the questions");
  await audit(await desk.report("oral-key.html", PHONE), "the key");
});
