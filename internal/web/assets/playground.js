import { Refusal, call, curl } from "./api.js";
import { RANKERS, copyButton, emptyCard, markStale, replyBody, showBody, shade } from "./card.js";
import { byId, el, failure, messageOf } from "./dom.js";
import { bringBack, field, form, hasCases, noteEdit, replace, requestFields, requestMaker, restore } from "./draft.js";
import { keys } from "./key.js";
import { SAMPLE } from "./sample.js";
import { offerFunctions, showDraft } from "./sources.js";

/** @import {Draft} from "./draft.js" */
/** @import {Reply} from "./types.js" */

/** How long the form must be at rest before it is ranked again. */
const PAUSE_MS = 350;
/** The service's own default limit on a request. */
const SLOW_RANKER_MS = 600_000;

const slider = byId("slider", HTMLInputElement);
const results = byId("results", HTMLElement);
const stored = byId("stored", HTMLElement);

/** Cancels the work for the form as it was. */
let current = new AbortController();
let pause = 0;
let filesChanged = true;
/** Names the form's content, so that storing it twice makes one run. */
let idempotencyKey = "";

form.addEventListener("input", (event) => {
  if (event.target === slider) field("example_budget").value = slider.value;
  if (event.target === field("cases")) filesChanged = true;
  noteEdit();
  rankSoon();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  compare(true);
  byId("output", HTMLElement).scrollIntoView({ block: "nearest" });
});
// A control that is folded away could not show what is wrong with it.
form.addEventListener("invalid", (event) => /** @type {Element} */ (event.target).closest("details")?.toggleAttribute("open", true), true);
byId("sample", HTMLButtonElement).onclick = () => load(SAMPLE);
byId("clear", HTMLButtonElement).onclick = () => load({ values: {}, files: [] });
byId("undo", HTMLButtonElement).onclick = () => {
  bringBack();
  startOver();
};
keys.addEventListener("change", () => {
  stored.replaceChildren();
  if (results.querySelector(".error")) rankSoon();
});
restore();
startOver();

/**
 * Fills the form and ranks it, storing nothing.
 * @param {Draft} draft
 */
export function load(draft) {
  replace(draft);
  startOver();
}

function startOver() {
  filesChanged = true;
  results.replaceChildren();
  stored.replaceChildren();
  showDraft();
  rankSoon(0);
}

/** Marks what is shown as out of date, and ranks again once the form is at rest. */
function rankSoon(delay = PAUSE_MS) {
  idempotencyKey = "";
  slider.value = field("example_budget").value || slider.max;
  current.abort();
  for (const card of results.querySelectorAll("article")) markStale(card);
  clearTimeout(pause);
  pause = setTimeout(() => compare(false), delay);
}

/** Ranks the form if that was put off while another view was shown. */
export function resume() {
  if (results.childElementCount === 0 || results.querySelector("[aria-busy=true]")) rankSoon(0);
}

/**
 * Shows a card for each chosen ranker, each as soon as it is ready.
 * @param {boolean} store
 */
async function compare(store) {
  clearTimeout(pause);
  current.abort();
  current = new AbortController();
  const { signal } = current;
  if (!form.checkVisibility()) return;
  const rankers = Object.keys(RANKERS).filter((ranker) => byId(`use-${ranker}`, HTMLInputElement).checked);
  const invalid = /** @type {HTMLInputElement | null} */ (form.querySelector("input:invalid"));
  if (invalid) return results.replaceChildren(failure(`${invalid.labels?.[0].firstChild?.textContent?.trim()}: ${invalid.validationMessage}`));
  if (rankers.length === 0) return results.replaceChildren(failure("Tick at least one ranker."));

  const shown = [...results.querySelectorAll("article")];
  const wanted = store || hasCases() ? rankers : [];
  const cards = new Map(wanted.map((ranker) => [ranker, shown.find((card) => card.ariaLabel === ranker) ?? emptyCard(ranker)]));
  results.replaceChildren(...cards.values());
  cards.forEach(markStale);
  if (filesChanged && !store) await offerFunctions(signal);
  if (signal.aborted) return;
  filesChanged &&= store;

  const request = requestMaker();
  const budgets = requestFields();
  const send = store ? storing(request) : previewing(request, signal);
  /** @type {[HTMLElement, string][]} */
  const toShade = [];
  const fill = async (/** @type {[string, HTMLElement]} */ [ranker, card]) => {
    try {
      const reply = await send(ranker);
      if (signal.aborted) return;
      showBody(card, replyBody(reply, budgets, [copyButton("Copy curl", () => curl(request({ ranker })))]));
      if (reply.selected.length > 0 && !reply.degraded) toShade.push([card, ranker]);
    } catch (error) {
      if (!signal.aborted) showBody(card, failure(error, () => compare(store)));
    }
  };
  // The quick rankers go first, so that they do not share the model with the slow ones.
  await Promise.all([...cards].filter(([ranker]) => !RANKERS[ranker].slow).map(fill));
  await Promise.all([...cards].filter(([ranker]) => RANKERS[ranker].slow).map(fill));

  // Shading needs the model, so no prompt waits for it, and none fails for want of it.
  for (const [card, ranker] of toShade) {
    /** @type {Reply | undefined} */
    const explained = await call("rank", { method: "POST", body: request({ ranker, store: false, explain: true }), signal }).catch(() => undefined);
    if (explained && !signal.aborted) shade(card, explained);
  }
}

/** @param {string} ranker */
function patienceFor(ranker) {
  return RANKERS[ranker].slow ? SLOW_RANKER_MS : undefined;
}

/**
 * @param {ReturnType<requestMaker>} request
 * @param {AbortSignal} signal
 * @returns {(ranker: string) => Promise<Reply>}
 */
function previewing(request, signal) {
  return (ranker) => call("rank", { method: "POST", body: request({ ranker, store: false }), signal, patience: patienceFor(ranker) });
}

/**
 * No edit cancels a request that stores, and each leaves a line that says how it went.
 * @param {ReturnType<requestMaker>} request
 * @returns {(ranker: string) => Promise<Reply>}
 */
function storing(request) {
  idempotencyKey ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const key = idempotencyKey;
  const lines = el("div", {});
  stored.replaceChildren(lines);
  return async (ranker) => {
    const line = el("p", { ariaBusy: "true" }, `Storing the ${ranker} run…`);
    lines.append(line);
    try {
      const headers = { "Idempotency-Key": `${key}-${ranker}` };
      /** @type {Reply} */
      const reply = await call("rank", { method: "POST", body: request({ ranker }), headers, patience: patienceFor(ranker) });
      line.replaceWith(el("p", {}, `Stored the ${ranker} run as `, el("a", { href: `#/runs/${reply.run_id}` }, reply.run_id)));
      return reply;
    } catch (error) {
      const wasDeleted = error instanceof Refusal && error.status === 410;
      if (wasDeleted) idempotencyKey = "";
      const why = wasDeleted ? "It was stored and then deleted. Try again to store it anew." : messageOf(error);
      line.replaceWith(failure(`The ${ranker} run was not stored: ${why}`));
      throw new Error(why);
    }
  };
}
