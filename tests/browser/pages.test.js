// The review app and the static report, in a real browser. GRADER names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

const GRADER = path.resolve(process.env.GRADER ?? "../../target/debug/grader");
const HOSTILE = "<img src=x onerror=document.title=1>";
const desk = fs.mkdtempSync(path.join(os.tmpdir(), "browser-"));
const read = (name) => fs.readFileSync(path.join(desk, name), "utf8");
const row = (student) => read("out/grades.csv").split("\n").find((line) => line.startsWith(`${student},`));
const report = (name) => pathToFileURL(path.join(desk, "out", name)).href;
let browser, server, url;

function write(name, text) {
  fs.mkdirSync(path.dirname(path.join(desk, name)), { recursive: true });
  fs.writeFileSync(path.join(desk, name), text);
}

before(async () => {
  const settings = `format = 1\nname = 'lab'\n[late]\ndeadline = 2026-10-05T23:59:00+08:00\nper_day = '10%'\n[[part]]\nid = 'main'
[[part.group]]\nid = 'sum'\npoints = 10\n[[part.group.case]]\nstdin = "2\\n3\\n"\nstdout = "Sum: 5"
[[part.group]]\nid = 'style'\npoints = 10\nmanual = true\n`;
  write("lab/assignment.toml", settings);
  const program = (who, print) => `// By ${who}\n#include <stdio.h>\nint main(void) {\n    int a, b;\n    scanf("%d %d", &a, &b);\n    ${print};\n}\n`;
  for (const [who, day, print] of [
    ["student-a", "05", 'printf("Sum: %d\\n", a + b)'],
    ["student-b", "05", 'printf("Sum:  %d\\n", a + b)'],
    ["student-c", "06", 'printf("Sum: %d\\n", b + a)'],
    ["student-d", "05", 'printf("Sum:  %d\\n", b + a)'],
    ["étudiant-e", "05", `puts("</code></pre><script>document.title=1</script>${HOSTILE} ${"long".repeat(60)}")`],
    [HOSTILE, "05", "oops"],
  ]) {
    write(`class/Lab_${who}_attempt_2026-10-${day}-12-00-00_main.c`, program(who, print));
  }
  execFileSync(GRADER, ["class", "lab", "class", "--out", "out", "--similar-above", "0.3"], { cwd: desk });
  server = spawn(GRADER, ["review", "out", "--no-open", "--port", "0"], { cwd: desk });
  url = String((await once(server.stdout, "data"))[0]).trim();
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  server?.kill();
  fs.rmSync(desk, { recursive: true });
});

async function open(context, address, options = {}) {
  const [page, errors] = [await browser.newPage(options), []];
  page.on("pageerror", (error) => errors.push(error.message));
  context.after(async () => {
    assert.deepEqual([errors, (await page.title()) === "1"], [[], false]);
    await page.close();
  });
  await page.goto(address);
  if (address === url) await page.waitForSelector("#name");
  return page;
}

const at = (page, name) => page.locator("#name").getByText(name, { exact: true }).waitFor();
const saved = (page, word = "Saved") => page.getByRole("status").getByText(word, { exact: true }).waitFor();

async function choose(page, name) {
  await page.locator("#students a", { hasText: name }).click();
  await at(page, name);
}

test("a class is marked with the keys, and every change is on disk when it is called saved", async (context) => {
  const page = await open(context, url);
  await choose(page, "student-a");
  assert.match(row("student-a"), /^student-a,,,,/);
  await page.keyboard.press("m");
  await page.keyboard.type("8\n");
  await saved(page);
  assert.match(row("student-a"), /,18,18,/);
  assert.equal(await page.textContent("#progress-words"), "1 of 6 marked");

  await page.keyboard.press("u");
  await at(page, "student-b");
  assert.match(await page.textContent(".line.wrong"), /Sum: {2}%d/);
  await page.keyboard.press("m");
  await page.keyboard.type("11\n");
  await page.getByRole("alert").getByText("not from 0 to 10").waitFor();
  await page.keyboard.press("m");
  await page.keyboard.type("9\n");
  await saved(page);
  await page.getByRole("button", { name: "Comment to everyone" }).click();
  await page.fill("#comment-text", HOSTILE);
  await page.fill("#comment-deduction", "2");
  await page.keyboard.press("Control+Enter");
  await saved(page);
  assert.match(row("student-b"), /,9,7,/);

  await page.keyboard.press("c");
  await at(page, "student-d");
  await page.locator(".line.wrong + .remark").getByRole("button", { name: "Edit" }).click();
  await page.fill("#comment-deduction", "0,5");
  await page.keyboard.press("Control+Enter");
  await saved(page);
  assert.match(row("student-b"), /,9,8.5,/);
  assert.ok(read("out/feedback/student-d.html").includes("&lt;img"));
  await page.keyboard.press("z");
  await saved(page, "Undone");
  assert.match(row("student-b"), /,9,7,/);
});

test("a second tab loses nothing, and an extension lifts a late penalty", async (context) => {
  const [first, second] = [await open(context, url), await open(context, url)];
  await choose(first, "student-c");
  await choose(second, "student-c");
  await first.fill("#set-mark-main-style", "10");
  await first.keyboard.press("Enter");
  await saved(first);
  assert.match(row("student-c"), /,20,18,yes,-2,1 day late/);
  await second.getByText("Due", { exact: true }).click();
  await second.getByLabel("This student's deadline", { exact: true }).fill("7 Oct 2026");
  await second.getByLabel("Reason for: This student's deadline").fill("Ill");
  await second.keyboard.press("Enter");
  await saved(second);
  assert.match(row("student-c"), /,20,20,,/);
  await second.locator(".line", { hasText: "int a, b" }).click();
  await second.fill("#comment-text", "Name these.");
  await second.keyboard.press("Control+Enter");
  await saved(second);
  assert.match(read("out/feedback/student-c.html"), /Line 4<\/a>: <span class="lines">Name these/);
});

test("hidden names are nowhere on the screen", async (context) => {
  const page = await open(context, url);
  await choose(page, "student-b");
  await page.keyboard.press("h");
  await page.getByText("By [name]").waitFor();
  assert.doesNotMatch((await page.innerText("body")) + page.url(), /student-[a-d]/);
});

test("the report's list is as it was left after Back", async (context) => {
  const page = await open(context, report("index.html"));
  const names = () => page.locator("#marks tbody tr:visible td:first-child").allTextContents();
  await page.fill("#search", "etudiant");
  assert.deepEqual(await names(), ["étudiant-e"]);
  await page.fill("#search", "student-");
  await page.getByRole("button", { name: "Student" }).dblclick();
  assert.deepEqual(await names(), ["student-d", "student-c", "student-b", "student-a"]);
  await page.locator("#marks").getByRole("link", { name: "student-b" }).click();
  await page.getByText("is a space").waitFor();
  await page.goBack();
  assert.deepEqual([await page.inputValue("#search"), await names()], ["student-", ["student-d", "student-c", "student-b", "student-a"]]);
  assert.match(await page.textContent("#mistakes"), /Compile error/);
});

test("a printed page is whole, in black on white", async (context) => {
  const page = await open(context, report("feedback/étudiant-e.html"), { colorScheme: "dark" });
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
      const page = await open(context, url, { colorScheme, viewport: { width, height: 800 }, bypassCSP: true });
      const audit = async (screen) => {
        await page.evaluate(axe.source);
        const { violations } = await page.evaluate(() => window.axe.run());
        assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], screen);
        const cut = await page.evaluate(() => [...document.querySelectorAll("html, .card, .wide, .scroll, dialog")].filter((node) => node.scrollWidth > node.clientWidth + 1).length);
        assert.equal(cut, 0, screen);
      };
      for (const name of ["student-b", "étudiant-e", HOSTILE]) {
        await choose(page, name);
        await audit(name);
      }
      for (const key of ["g", "?"]) {
        await page.keyboard.press(key);
        await audit(key);
        await page.keyboard.press("Escape");
      }
      for (const name of ["index.html", "feedback/student-b.html", "feedback/étudiant-e.html"]) {
        await page.goto(report(name));
        await audit(name);
      }
    });
  }
}
