// A class in a temporary folder, and its pages in a real browser. GRADER names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

const GRADER = path.resolve(process.env.GRADER ?? "../../target/debug/grader");
const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const root = fs.mkdtempSync(path.join(os.tmpdir(), "browser-"));
const env = { ...process.env, GRADER_CACHE_DIR: path.join(root, "cache") };
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: OFFLINE });
});

after(async () => {
  await browser?.close();
  fs.rmSync(root, { recursive: true });
});

/** An assignment in Python: print the mean of two numbers. Each of its groups is worth 15. */
export const MEAN = `format = 1\nname = 'lab'\n[build]\nlanguage = 'python'\n[[part]]\nid = 'main'\ntitle = 'The mean'
[[part.group]]\nid = 'means'\ntitle = 'Halves'\npoints = 15\n[[part.group.case]]\nstdin = "2\\n3\\n"\nstdout = "2.5"
[[part.group.case]]\nstdin = "4\\n9\\n"\nstdout = "6.5"
[[part.group]]\nid = 'style'\ntitle = 'Style'\npoints = 15\nmanual = true\n`;
export const RUBRIC = `[[part.group.criterion]]\ntitle = 'Names'
levels = [{ title = 'Clear', points = 9 }, { title = 'Some are vague', points = 5 }, { title = 'Unclear', points = 0 }]
[[part.group.criterion]]\ntitle = 'Layout'\nlevels = [{ title = 'Tidy', points = 6 }, { title = 'Ragged', points = 1 }]\n`;
export const program = (last) => `a = int(input())\nb = int(input())\n${last}\n`;
export const RIGHT = program("print((a + b) / 2)");
export const FLOORED = program("print((a + b) // 2)");

/** A folder of one test's own, with the assignment in `lab`, the work in `class` and the marks in `out`. */
export class Desk {
  constructor(context, settings, files, ...flags) {
    this.folder = fs.mkdtempSync(path.join(root, "desk-"));
    this.servers = [];
    this.pages = [];
    this.errors = [];
    context.after(async () => {
      for (const page of this.pages) await page.context().close();
      await this.stop();
      assert.deepEqual(this.errors, []);
    });
    this.write("lab/assignment.toml", settings);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    this.grade(...flags);
  }

  /** Makes a desk in which each student has handed in one `main.py`. */
  static of(context, sources, settings = MEAN) {
    const files = Object.entries(sources).map(([student, source]) => [`class/${student}/main.py`, source]);
    return new Desk(context, settings, Object.fromEntries(files));
  }

  binary = GRADER;
  env = env;
  path = (name) => path.join(this.folder, name);
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  grader = (...words) => execFileSync(GRADER, words, { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" });
  grade = (...flags) => this.grader("class", "lab", "class", "--out", "out", ...flags);
  spawn = (...words) => spawn(GRADER, words, { cwd: this.folder, env });
  results = () => JSON.parse(this.read("out/results.json"));
  totals = () => this.results().submissions.map((submission) => submission.score);

  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  /** Starts a review, and returns its address. */
  async serve(...words) {
    const server = this.spawn("review", "--no-open", ...(words.length ? words : ["out"]));
    this.servers.push(server);
    const failed = once(server, "exit").then(() => [""]);
    const [line] = await Promise.race([once(server.stdout, "data"), failed]);
    assert.ok(line.length, "the review did not start");
    return String(line).trim();
  }

  async stop() {
    const running = this.servers.splice(0).filter((server) => server.exitCode === null);
    running.forEach((server) => server.kill("SIGKILL"));
    await Promise.all(running.map((server) => once(server, "exit")));
  }

  async open(address, options = {}) {
    const page = await (await browser.newContext(options)).newPage();
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("dialog", (asking) => asking.accept());
    this.pages.push(page);
    await page.goto(address);
    if (address.startsWith("http")) await page.waitForSelector("#name");
    return page;
  }

  review = async (...words) => this.open(await this.serve(...words));
  address = (name) => pathToFileURL(this.path(`out/${name}`)).href;
  report = (name, options) => this.open(this.address(name), options);
}

/** Waits until the review shows this student. */
export const at = (page, name) => page.locator("#name").getByText(name, { exact: true }).waitFor();
/** Waits until the review's status says these words. */
export const saved = (page, words = "Saved") => page.getByRole("status").getByText(words, { exact: true }).waitFor();
export const problem = (page, words) => page.locator(".problem", { hasText: words });
export const markField = (page) => page.getByLabel("Mark for Style", { exact: true });

export async function choose(page, name) {
  await page.locator("#students a", { hasText: name }).click();
  await at(page, name);
}

/** Presses each key in turn. Playwright's own `type` would not take a tab for the Tab key. */
export async function type(page, keys) {
  for (const key of keys) await page.keyboard.press(key === "\t" ? "Tab" : key);
}

/** Types a mark for the student who is shown, and waits until it is saved. */
export async function mark(page, value) {
  await type(page, `m${value}\n`);
  await saved(page);
}

/** Fills in the open dialog, and saves. */
export async function comment(page, text, deduction = "") {
  await page.fill("#comment-text", text);
  await page.fill("#comment-deduction", deduction);
  await page.keyboard.press("Control+Enter");
  await saved(page);
}

/** Keeps the page's requests to `pattern` from the grader, until the function that it returns is called. */
export async function delay(page, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

/** Asserts that the screen is accessible, that nothing on it scrolls sideways, and that no student's text has run as a script. */
export async function audit(page, screen) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], screen);
  const cut = await page.evaluate(() =>
    [...document.querySelectorAll("html, .card, .wide, .scroll, .diff, .source, pre, dialog, #problems")]
      .filter((node) => node.scrollWidth > node.clientWidth + 1)
      .map((node) => `${node.tagName}.${node.className}`),
  );
  assert.deepEqual(cut, [], screen);
  // The scripts that the tests plant in students' text set this title.
  assert.notEqual(await page.title(), "1");
}
