import { call, curl } from "./api.js";
import { copyButton, emptyCard, replyBody } from "./card.js";
import { byId, el, failure, messageOf, notify } from "./dom.js";
import { SAMPLE } from "./sample.js";

/** @import {Reply, Request} from "./api.js" */

const form = byId("request", HTMLFormElement);
const description = byId("description", HTMLTextAreaElement);
const signature = byId("signature", HTMLTextAreaElement);
const cases = byId("cases", HTMLTextAreaElement);
const language = byId("language", HTMLSelectElement);
const template = byId("template", HTMLSelectElement);
const slider = byId("slider", HTMLInputElement);
const budget = byId("budget", HTMLInputElement);
const rankers = byId("rankers", HTMLFieldSetElement);
const results = byId("results", HTMLElement);

/** Cancels the requests of the comparison on show. */
let current = new AbortController();
let pause = 0;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  compare(true);
  results.scrollIntoView({ block: "nearest" });
});
byId("sample", HTMLButtonElement).onclick = () => load(SAMPLE, SAMPLE.cases);
slider.oninput = () => {
  budget.value = slider.value;
  refresh();
};
budget.oninput = () => {
  slider.value = budget.value;
  refresh();
};
rankers.onchange = language.onchange = template.onchange = refresh;

/**
 * Fills the form and ranks it, storing nothing.
 * @param {Request} request
 * @param {string[]} texts
 */
export function load(request, texts) {
  description.value = request.description;
  signature.value = request.signature ?? "";
  language.value = request.language || "python";
  template.value = request.template === "chat" ? "chat" : "docstring";
  budget.value = slider.value = String(request.token_budget ?? budget.value);
  const lines = texts.join("\n");
  cases.value = examplesJSON(lines) === JSON.stringify(texts) ? lines : JSON.stringify(texts, null, 1);
  compare(false);
}

/** Ranks again once the controls have come to rest. */
function refresh() {
  clearTimeout(pause);
  pause = setTimeout(() => form.checkValidity() && compare(false), 150);
}

/**
 * Returns the pasted cases as a JSON array. An array is passed on as it was
 * typed, since parsing it would round long numbers.
 * @param {string} text
 */
function examplesJSON(text) {
  if (/^\s*\[/.test(text)) {
    try {
      JSON.parse(text);
      return text.trim();
    } catch (error) {
      if (/^\s*\[\s*["{]/.test(text)) throw new Error(`The cases are not valid JSON: ${messageOf(error)}`);
    }
  }
  /** @type {string[]} */
  const examples = [];
  let inDoctest = false;
  for (const line of text.split("\n").map((line) => line.trim())) {
    if (line === "" || line.startsWith("#") || line.startsWith("//")) {
      inDoctest = false;
    } else if (inDoctest && !line.startsWith(">>>")) {
      examples[examples.length - 1] += `\n${line}`;
    } else {
      examples.push(line);
      inDoctest = line.startsWith(">>>");
    }
  }
  return JSON.stringify(examples);
}

/**
 * @param {string} ranker
 * @param {object} extra
 */
function requestBody(ranker, extra = {}) {
  const fields = JSON.stringify({
    description: description.value,
    signature: signature.value,
    language: language.value,
    template: template.value,
    token_budget: budget.valueAsNumber,
    ranker,
    ...extra,
  });
  return `${fields.slice(0, -1)},"examples":${examplesJSON(cases.value)}}`;
}

/**
 * Shows a card for each chosen ranker. A card keeps its old reply until the new one comes.
 * @param {boolean} store
 */
function compare(store) {
  clearTimeout(pause);
  current.abort();
  current = new AbortController();
  const chosen = [...rankers.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
  const shown = [...results.querySelectorAll("article")];
  const cards = chosen.map((ranker) => shown.find((card) => card.ariaLabel === ranker) ?? emptyCard(ranker));
  results.replaceChildren(...cards);
  if (cards.length === 0) notify("Choose at least one ranker.");
  cards.forEach((card, i) => fill(card, chosen[i], store, current.signal));
}

/**
 * @param {HTMLElement} card
 * @param {string} ranker
 * @param {boolean} store
 * @param {AbortSignal} signal
 */
async function fill(card, ranker, store, signal) {
  card.ariaBusy = "true";
  let body;
  try {
    const limit = budget.valueAsNumber;
    const copy = copyButton("Copy curl", curl(requestBody(ranker)));
    /** @type {Reply} */
    const reply = await call("rank", { method: "POST", body: requestBody(ranker, { explain: true, store }), signal });
    body = replyBody(reply, limit, reply.run_id ? [copy, el("a", { href: `#/runs/${reply.run_id}` }, "Stored run")] : [copy]);
  } catch (error) {
    body = el("div", { className: "body" }, failure(error));
  }
  if (signal.aborted) return;
  card.lastElementChild?.replaceWith(body);
  card.ariaBusy = "false";
}
