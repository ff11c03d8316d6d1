// Opens real reports in Chromium. SIM and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { SIM, CHROMIUM } = process.env;
assert.ok(SIM && CHROMIUM, "set SIM and CHROMIUM, or use .ci/report-test");

const MODEL = fileURLToPath(new URL("everything.sim", import.meta.url));
const MARKUP = "</svg></script><img src=x onerror='document.title = 1'>";
const MOTTO = `"><iframe>&lt;`;

const scratch = mkdtempSync(join(tmpdir(), "report-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Runs the model, opens its report, and collects whatever goes wrong on the page.
 * @param {string[]} flags
 */
const open = async (flags, status = 0, model = MODEL) => {
  const out = join(mkdtempSync(join(scratch, "run-")), "out");
  const run = spawnSync(SIM, ["run", model, "--out", out, ...flags], { encoding: "utf8" });
  assert.equal(run.status, status, run.stderr);
  const url = pathToFileURL(join(out, "report.html")).href;
  const page = await browser.newPage({ offline: true });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("data:")) problems.push(`fetched ${request.url()}`);
  });
  await page.goto(url);
  return { page, problems };
};

const single = await open([]);
const sweep = await open(["--runs", "8", "--sweep", "rate=1,2,3", "--set", `motto=${MOTTO}`]);
const failing = await open(["--runs", "30", "--set", "failing_run_chance=0.5"], 1);
const reports = [single, sweep, failing];

test("a report loads with no errors, and asks for nothing outside itself", () => {
  for (const { problems } of reports) assert.deepEqual(problems, []);
});

test("every plot has marks that take up room, and ticks on both axes", async () => {
  for (const section of ["sweeps", "recorded", "tallies"]) {
    const plots = await sweep.page.locator(`#${section} .plot`).all();
    assert.ok(plots.length > 0, `no plots in ${section}`);
    for (const plot of plots) {
      const lines = await plot.locator(".marks .line, .marks .bar").all();
      assert.equal(lines.length, section === "sweeps" ? 1 : 3);
      for (const line of lines) assert.ok(((await line.boundingBox())?.width ?? 0) > 50);
      assert.ok((await plot.locator("text.y").count()) >= 2 && (await plot.locator("text:not(.y)").count()) >= 2);
    }
  }
});

test("the points of a sweep differ in colour, and on paper in their dashes", async () => {
  const lines = sweep.page.locator("#recorded .plot").last().locator(".marks .line");
  await sweep.page.emulateMedia({ media: "print" });
  const looks = await lines.evaluateAll((paths) =>
    paths.map((path) => getComputedStyle(path)).map(({ stroke, strokeDasharray }) => [stroke, strokeDasharray]),
  );
  await sweep.page.emulateMedia({ media: "screen" });
  for (const trait of [0, 1]) assert.equal(new Set(looks.map((look) => look[trait])).size, 3);
});

test("three times the arrival rate is shown as clearly higher", async () => {
  const row = sweep.page.locator(".comparison").first().locator("tbody tr").last();
  assert.match(await row.innerText(), /rate=3.*higher/s);
});

test("the slider and the button change the frame", async () => {
  const { page, problems } = single;
  const shown = page.locator(".animation img:visible");
  assert.equal(await shown.getAttribute("alt"), "Time 50 (frame 5 of 5)");
  const last = await shown.screenshot();
  await page.getByRole("slider").fill("1");
  assert.equal(await page.locator("output").innerText(), "Time 20 (frame 2 of 5)");
  assert.ok(!last.equals(await shown.screenshot()));
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByAltText("Time 50 (frame 5 of 5)").waitFor();
  await page.getByRole("button", { name: "Play" }).waitFor();
  assert.deepEqual(problems, []);
});

test("a model's text stays text", async () => {
  for (const { page } of reports) {
    assert.equal(await page.title(), "everything: simulation results");
    assert.equal(await page.locator("script, iframe, img:not(.animation img)").count(), 1);
    assert.ok((await page.locator("#params").innerText()).includes("</td><script>"));
    for (const section of ["#reports", "#recorded"]) assert.ok((await page.innerText(section)).includes(MARKUP));
  }
  for (const section of ["#params", "#recorded", "#reproduce"]) {
    assert.ok((await sweep.page.innerText(section)).includes("><iframe>&lt;"), section);
  }
  assert.ok((await failing.page.innerText("#failures")).includes(MARKUP));
});

test("the model's comments say what it and its reports are", async () => {
  for (const { page } of reports) {
    assert.match(await page.innerText("header .about"), /^Gives the report .* <iframe> too\.$/);
    assert.ok((await page.innerText("#reports")).includes("<iframe> by the end"));
  }
});

test("a table recorded at the end is listed by name, and a long name pushes no figure out of sight", async () => {
  assert.equal(await sweep.page.locator(".listing tr").count(), 3);
  for (const { page } of reports) {
    const hidden = (await page.locator(".scroll:visible").all()).map((box) =>
      box.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth),
    );
    assert.equal(Math.max(...(await Promise.all(hidden))), 0);
  }
});

test("a million rows make a page of under 5 MB, with a plot", async () => {
  const model = join(scratch, "long.sim");
  writeFileSync(model, "every 1 { for i in 0..100 { record walk(x = now + i) } }\nrun until 10_000\n");
  const { page, problems } = await open([], 0, model);
  assert.ok(statSync(fileURLToPath(page.url())).size < 5e6);
  assert.match(await page.innerText("#recorded h3"), /1,000,000 rows/);
  assert.equal(await page.locator(".marks .line").count(), 1);
  assert.deepEqual(problems, []);
});

test("on a phone the page does not scroll sideways, and its ticks keep their size", async () => {
  for (const { page } of reports) {
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.ok(((await page.locator(".plot text").first().boundingBox())?.height ?? 0) >= 11);
  }
});
