import { call } from "./api.js";
import { RANKERS } from "./card.js";
import { counted, el, failure, when } from "./dom.js";

/** @import {PassRate, RunPage, RunSummary, Stats} from "./types.js" */

const RUN_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * Returns the filters, a page of runs and the pass rates.
 * @param {URLSearchParams} query the parameters of GET /runs
 * @param {AbortSignal} signal
 */
export async function runList(query, signal) {
  /** @type {RunPage} */
  const page = await call(`runs?${query}`, { signal });
  const rates = el("section", { className: "panel", ariaBusy: "true" }, el("h2", {}, "Pass rates"), el("p", { className: "quiet" }, "Loading…"));
  call("stats", { signal }).then(passRates, failure).then((content) => {
    rates.lastElementChild?.replaceWith(content);
    rates.ariaBusy = "false";
  });

  const none = query.size > 0 ? "No run matches. A function's name must be whole, as in Cart.total." : "No runs yet. Each stored call of /rank appears here.";
  const pageLink = (/** @type {string} */ label, /** @type {string} */ cursor) =>
    el("a", { href: addressOf({ ...Object.fromEntries(query), cursor }) }, label);
  const list = el("section", { className: "panel" },
    el("h2", {}, "Runs"),
    filters(query),
    page.runs.length > 0 ? el("ul", { className: "run-list" }, ...page.runs.map(runItem)) : el("p", { className: "quiet" }, none),
    el("div", { className: "heading" }, query.has("cursor") && pageLink("Newest runs", ""), page.next_cursor ? pageLink("Older runs", page.next_cursor) : undefined));
  return [el("div", { className: "run-page" }, list, rates)];
}

/** @param {Record<string, string>} parameters */
function addressOf(parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== ""));
  return query.size > 0 ? `#/runs?${query}` : "#/runs";
}

/** @param {URLSearchParams} query */
function filters(query) {
  const choice = (/** @type {string} */ name, /** @type {string[][]} */ options) =>
    el("select", { id: `filter-${name}`, onchange: () => form.requestSubmit() },
      ...options.map(([value, label]) => el("option", { value, selected: value === query.get(name) }, label ?? value)));
  const search = el("input", { id: "filter-function", type: "search", value: query.get("function") ?? "", spellcheck: false });
  const ranker = choice("ranker", [["", "Any"], ...Object.keys(RANKERS).map((name) => [name])]);
  const passed = choice("passed", [["", "Any"], ["true", "Passed"], ["false", "Failed"]]);
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const text = search.value.trim();
    location.hash = RUN_ID.test(text) ? `#/runs/${text.toLowerCase()}` : addressOf({ function: text, ranker: ranker.value, passed: passed.value });
  };
  const form = el("form", { className: "filters", role: "search", onsubmit },
    el("label", {}, "Function or run id", search), el("label", {}, "Ranker", ranker), el("label", {}, "Verdict", passed), el("button", {}, "Search"));
  return form;
}

/** @param {Stats} stats */
function passRates({ rankers, retries = [] }) {
  if (rankers.length + retries.length === 0) {
    return el("p", { className: "quiet" }, "No feedback yet. Open a run and say whether the code from its prompt passed.");
  }
  const group = (/** @type {string} */ title, /** @type {PassRate[]} */ rates) =>
    rates.length > 0 && el("div", {}, el("h3", {}, title), el("ul", { className: "rates" }, ...rates.map(rateItem)));
  return el("div", { className: "body" }, group("First attempts", rankers), group("Retries", retries));
}

/** @param {PassRate} rate */
function rateItem(rate) {
  return el("li", {},
    rate.ranker,
    el("progress", { value: rate.pass_rate, ariaLabel: `Pass rate of ${rate.ranker}` }),
    el("span", {}, `${Math.round(100 * rate.pass_rate)}% `, el("small", {}, `${rate.passed} of ${rate.runs}`)));
}

/** @param {RunSummary} run */
function runItem(run) {
  const facts = [run.ranker, `${run.selected} of ${counted(run.examples, "case")}`, counted(run.prompt_tokens, "token"), when(run.created_at), run.run_id];
  const outcome = run.passed ? "passed" : "failed";
  return el("li", {},
    el("a", { href: `#/runs/${run.run_id}` }, run.function && el("code", {}, run.function), run.title || (!run.function && "Untitled")),
    run.retry && el("span", { className: "badge" }, "retry"),
    run.passed !== undefined && el("span", { className: `badge ${outcome}` }, outcome),
    el("small", {}, facts.join(" · ")));
}
