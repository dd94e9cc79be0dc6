import { call } from "./api.js";
import { emptyCard, replyBody } from "./card.js";
import { button, counted, el, notify } from "./dom.js";
import { load } from "./playground.js";

/** @import {Run, RunPage, RunSummary, Stats} from "./api.js" */

/** Returns the pass rates and the first page of runs. */
export async function runList() {
  /** @type {[Stats, RunPage]} */
  const [stats, first] = await Promise.all([call("stats"), call("runs")]);
  if (first.runs.length === 0) {
    return [el("div", { className: "empty" }, el("h2", {}, "No runs yet"), el("p", {}, "Each stored call of /rank appears here."))];
  }
  const list = el("ul", { className: "run-list" }, ...first.runs.map(runItem));
  let cursor = first.next_cursor;
  const more = button("Show older runs", async () => {
    const asked = cursor;
    /** @type {RunPage} */
    const page = await call(`runs?cursor=${asked}`);
    if (cursor !== asked) return; // a second click has added this page already
    const items = page.runs.map(runItem);
    list.append(...items);
    items[0]?.querySelector("a")?.focus();
    cursor = page.next_cursor;
    more.hidden = !cursor;
  });
  more.hidden = !cursor;
  return [passRates(stats), el("section", { className: "panel" }, el("h2", {}, "Runs"), list, more)];
}

/** @param {Stats} stats */
function passRates(stats) {
  const rows = stats.rankers.map((row) => el("li", {},
    el("b", {}, row.ranker),
    el("progress", { value: row.pass_rate, ariaLabel: `Pass rate of ${row.ranker}` }),
    el("span", {}, `${Math.round(100 * row.pass_rate)}% `, el("small", {}, `${row.passed} of ${row.runs}`))));
  const none = "No feedback yet. Open a run and say whether the code from its prompt passed.";
  return el("section", { className: "panel" },
    el("h2", {}, "Pass rate by ranker"),
    rows.length > 0 ? el("ul", { className: "rates" }, ...rows) : el("p", { className: "quiet" }, none));
}

/** @param {string} time */
function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {RunSummary} run */
function runItem(run) {
  const facts = [run.ranker, `${run.selected} of ${counted(run.examples, "case")}`, counted(run.prompt_tokens, "token"), when(run.created_at)];
  const outcome = run.passed ? "passed" : "failed";
  return el("li", {},
    el("a", { href: `#/runs/${run.run_id}` }, run.title),
    run.passed !== undefined && el("span", { className: `badge ${outcome}` }, outcome),
    el("small", {}, facts.join(" · ")));
}

/**
 * Returns one run, with its feedback.
 * @param {string} id
 */
export async function runDetail(id) {
  const path = `runs/${id}`;
  /** @type {Run} */
  const run = await call(path);
  const reopen = button("Open in the playground", () => {
    location.hash = "#/";
    load(run.request, run.response.ranking.toSorted((a, b) => a.index - b.index).map((entry) => entry.text));
  });
  const remove = button("Delete", async () => {
    if (!confirm("Delete this run and its feedback?")) return;
    await call(path, { method: "DELETE" });
    location.hash = "#/runs";
    notify("Deleted.");
  });
  const card = emptyCard(run.response.ranker);
  card.lastElementChild?.replaceWith(replyBody(run.response, run.request.token_budget, [reopen, remove]));
  const about = el("section", { className: "panel" },
    el("h2", { className: "description" }, run.request.description),
    el("small", {}, [when(run.created_at), run.response.model, `${run.response.timings_ms.total.toFixed(1)} ms`, run.run_id].join(" · ")),
    feedback(run, path));
  return [about, card];
}

/**
 * @param {Run} run
 * @param {string} path
 */
function feedback(run, path) {
  const choices = [true, false].map((passed) => {
    const choice = button(passed ? "Passed" : "Failed", async () => {
      // New feedback replaces the old, so the solution is sent again to keep it.
      const body = JSON.stringify({ passed, solution: run.feedback?.solution });
      await call(`${path}/feedback`, { method: "POST", body });
      for (const other of choices) other.ariaPressed = String(other === choice);
      notify("Feedback recorded.");
    });
    choice.ariaPressed = String(run.feedback?.passed === passed);
    return choice;
  });
  return el("div", { className: "actions" }, "Its code", ...choices);
}
