import { button, counted, el, notify } from "./dom.js";

/** @import {Entry, Piece, Reply} from "./api.js" */

/** @type {Record<string, string>} */
const RANKERS = {
  hybrid: "Covers the most behaviour, weighted by the model",
  coverage: "Covers the most behaviour, with no model",
  free: "Takes the cases that surprise the model most",
  mlp: "Takes the cases that a trained network expects to help",
  random: "Takes cases at random",
  shortest: "Takes the shortest cases",
  given: "Takes the cases in your order",
};

/** @type {Record<string, string>} */
const DEGRADED = {
  deadline: "The deadline cut scoring short.",
  model_unavailable: "The model was out of reach, so this choice was made without it.",
};

/** The nats at which each deeper shade starts. */
const SHADES = [0.5, 2, 4, 7];

/**
 * Makes a card that has its heading and nothing else yet.
 * @param {string} ranker
 */
export function emptyCard(ranker) {
  const heading = el("header", {}, el("h2", {}, ranker), el("p", {}, RANKERS[ranker]));
  return el("article", { className: "panel card", ariaLabel: ranker }, heading, el("div", { className: "body" }));
}

/**
 * Returns the body of a reply's card.
 * @param {Reply} reply
 * @param {number | null | undefined} budget
 * @param {HTMLElement[]} actions buttons beside the one that copies the prompt
 */
export function replyBody(reply, budget, actions) {
  const byIndex = new Map(reply.ranking.map((entry) => [entry.index, entry]));
  const selected = reply.selected.flatMap((index) => byIndex.get(index) ?? []);
  const others = reply.ranking.filter((entry) => entry.status !== "selected");
  return el("div", { className: "body" },
    el("dl", { className: "figures" },
      figure("cases", selected.length, `of ${reply.ranking.length}`),
      figure("tokens", reply.prompt_tokens, budget ? `of ${budget}` : "")),
    reply.degraded && el("p", { className: "warning" }, DEGRADED[reply.degraded]),
    el("pre", { className: "prompt", tabIndex: 0, ariaLabel: "Prompt" }, reply.prompt),
    el("div", { className: "actions" }, copyButton("Copy prompt", reply.prompt), ...actions),
    selected.length > 0 && el("div", { className: "heading" },
      el("h3", {}, "Chosen"),
      selected.some((entry) => entry.surprise) && legend()),
    el("ol", { className: "cases" }, ...selected.map(chosenItem)),
    others.length > 0 && leftOut(others));
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const copy = button(label, async () => {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(text);
      notify("Copied.");
      return;
    }
    // Browsers offer no clipboard to a page that is served without TLS.
    const box = el("textarea", { className: "code", readOnly: true, value: text, ariaLabel: label });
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
 * @param {string} unit
 */
function figure(name, value, unit) {
  return el("div", {}, el("dt", {}, name), el("dd", {}, el("b", {}, String(value)), ` ${unit}`));
}

function legend() {
  const swatches = SHADES.map((_, i) => el("i", { className: `shade-${i + 1}` }));
  return el("span", { className: "legend" }, "expected", ...swatches, "surprising");
}

/** @param {Piece} piece */
function shaded(piece) {
  const shade = SHADES.filter((least) => piece.nats >= least).length;
  return el("span", { className: `shade-${shade}`, title: `${piece.nats.toFixed(1)} nats` }, piece.text);
}

/** @param {Entry} entry */
function caseText(entry) {
  return el("code", {}, ...(entry.surprise?.map(shaded) ?? [entry.text]));
}

/** @param {Entry} entry */
function measures(entry) {
  const score = entry.score === null ? "" : `score ${Number(entry.score.toPrecision(3))}`;
  return el("small", {}, [entry.id, counted(entry.tokens, "token"), score].filter(Boolean).join(" · "));
}

/** @param {Entry} entry */
function chosenItem(entry) {
  return el("li", {},
    caseText(entry),
    measures(entry),
    entry.adds && el("p", { className: "adds" }, el("b", {}, "Adds: "), entry.adds.join("; ")));
}

/** @param {string} status */
function badge(status, prefix = "") {
  return el("span", { className: `badge ${status}` }, prefix + status.replace("_", " "));
}

/** @param {Entry[]} entries */
function leftOut(entries) {
  const badges = [...new Set(entries.map((entry) => entry.status))].map((status) =>
    badge(status, `${entries.filter((entry) => entry.status === status).length} `));
  const list = el("ul", { className: "cases" });
  // A pool may hold thousands, so they are drawn on demand.
  const ontoggle = () => list.replaceChildren(...entries.map((entry) =>
    el("li", {}, caseText(entry), el("span", {}, measures(entry), badge(entry.status)))));
  return el("details", { ontoggle }, el("summary", {}, "Left out", ...badges), list);
}
