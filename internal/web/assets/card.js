import { caseItem, shadeCase } from "./cases.js";
import { button, counted, el, notify } from "./dom.js";

/** @import {Budgets, Entry, Reply, Skipped} from "./types.js" */

/**
 * A slow ranker has the model score every case.
 * @type {Record<string, {does: string, score?: string, slow?: boolean}>}
 */
export const RANKERS = {
  hybrid: { does: "Covers the most behaviour, helped by the model", score: "how much new behaviour a case adds to those chosen before it" },
  coverage: { does: "Covers the most behaviour, with no model", score: "how much new behaviour a case adds to those chosen before it" },
  free: { does: "Takes the cases that surprise the model most", score: "the model's perplexity on a prompt with that case alone", slow: true },
  mlp: { does: "Takes the cases that a trained network expects to help", score: "how much the network expects a case to help", slow: true },
  random: { does: "Takes cases at random" },
  shortest: { does: "Takes the shortest cases" },
  given: { does: "Takes the cases in your order" },
};

/** @type {Record<string, string>} */
const DEGRADED = {
  deadline: "Time ran out before every case was scored. Rank again, or allow a longer deadline.",
  model_unavailable: "The model is out of reach, so this choice was made without it. Rank again once /readyz has no warning.",
};

/** @type {Record<string, string>} */
const STATUSES = {
  not_selected: "Ranked below those that filled the budget.",
  duplicate: "Says the same as another case.",
  conflict: "These give one input different results, so none is shown. Correct or remove the wrong one.",
  too_long: "Would not fit even alone. Raise the budget.",
  unscored: "Time ran out before the model scored these.",
};

/**
 * Makes a card that has its heading and nothing else yet.
 * @param {string} ranker
 */
export function emptyCard(ranker) {
  const wait = RANKERS[ranker]?.slow ? "Ranking… This one scores every case, which can take minutes. Untick it to stop." : "Ranking…";
  return el("article", { className: "panel card", ariaLabel: ranker },
    el("header", {}, el("h2", {}, ranker), el("p", { className: "does" }, RANKERS[ranker]?.does), el("p", { className: "wait" }, wait)),
    el("div", { className: "body" }));
}

/**
 * Says that a card no longer matches the form, and keeps its prompt from being copied.
 * @param {HTMLElement} card
 */
export function markStale(card) {
  card.ariaBusy = "true";
  for (const action of card.querySelectorAll("button")) action.disabled = true;
}

/**
 * @param {HTMLElement} card
 * @param {HTMLElement} body
 */
export function showBody(card, body) {
  card.lastElementChild?.replaceWith(body);
  card.ariaBusy = "false";
}

/**
 * Returns the body of a reply's card.
 * @param {Reply} reply
 * @param {Budgets} budgets
 * @param {HTMLElement[]} actions buttons beside those that copy
 */
export function replyBody(reply, budgets, actions) {
  const byIndex = new Map(reply.ranking.map((entry) => [entry.index, entry]));
  const selected = reply.selected.flatMap((index) => byIndex.get(index) ?? []);
  const others = Map.groupBy(reply.ranking.filter((entry) => entry.status !== "selected"), (entry) => entry.status);
  const warnings = [...(reply.degraded ? [DEGRADED[reply.degraded]] : []), ...(reply.warnings ?? [])];
  const score = RANKERS[reply.ranker]?.score;
  const block = reply.examples_block;
  return el("div", { className: "body" },
    el("dl", { className: "figures" },
      figure("cases", selected.length, reply.ranking.length),
      Boolean(block) && figure("their tokens", reply.example_tokens ?? 0, budgets.example_budget),
      figure("prompt", reply.prompt_tokens, budgets.token_budget)),
    ...warnings.map((warning) => el("p", { className: "warning" }, warning)),
    el("pre", { className: "prompt", tabIndex: 0, ariaLabel: "Prompt" }, reply.prompt),
    el("div", { className: "actions" },
      copyButton("Copy prompt", () => reply.prompt), block ? copyButton("Copy cases", () => block) : undefined, ...actions),
    selected.length > 0 && el("div", {},
      el("div", { className: "heading" }, el("h3", {}, "Chosen"), legend()),
      score && el("small", {}, `A score is ${score}. Higher is better, within this card only.`)),
    el("ol", { className: "cases" }, ...selected.map(caseItem)),
    ...[...others].map(([status, entries]) => leftOut(status, entries)),
    Boolean(reply.skipped?.length) && skipped(reply.skipped ?? []));
}

/**
 * Shades a card's chosen cases by a reply that explains them.
 * @param {HTMLElement} card
 * @param {Reply} reply
 */
export function shade(card, reply) {
  for (const { index, surprise } of reply.ranking) {
    const code = surprise && card.querySelector(`ol.cases [value="${index}"] code`);
    if (code) shadeCase(code, surprise);
  }
}

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const copy = button(label, async () => {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(text());
      notify("Copied.");
      return;
    }
    // Browsers offer no clipboard to a page that is served without TLS.
    const box = el("textarea", { className: "code", readOnly: true, value: text(), ariaLabel: label });
    box.onblur = () => box.remove();
    copy.parentElement?.after(box);
    box.focus();
    box.select();
    notify("Selected. Copy it with the keyboard.");
  });
  return copy;
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number | null | undefined} limit
 */
function figure(name, value, limit) {
  return el("div", {}, el("dt", {}, name), el("dd", {}, el("b", {}, String(value)), typeof limit === "number" && ` of ${limit}`));
}

function legend() {
  const swatches = [1, 2, 3, 4].map((depth) => el("i", { className: `shade-${depth}` }));
  return el("span", { className: "legend", title: "How much each token surprised the model" }, "expected", ...swatches, "surprising");
}

/**
 * @param {string} status
 * @param {Entry[]} entries
 */
function leftOut(status, entries) {
  const list = el("ul", { className: "cases" });
  // A pool may hold thousands, so they are drawn on demand.
  const ontoggle = () => list.replaceChildren(...entries.map(caseItem));
  const badge = el("span", { className: `badge ${status}` }, `${entries.length} ${status.replace("_", " ")}`);
  return el("details", { ontoggle }, el("summary", {}, "Left out", badge), el("small", {}, STATUSES[status]), list);
}

/** @param {Skipped[]} tests */
function skipped(tests) {
  const items = tests.map((test) => el("li", {}, el("span", {}, el("code", {}, test.line ? `${test.path}:${test.line}` : test.path), ` ${test.reason}`)));
  return el("details", { className: "skipped", open: tests.length <= 3 },
    el("summary", {}, "Skipped", el("span", { className: "badge" }, counted(tests.length, "test"))),
    el("ul", { className: "cases" }, ...items));
}
