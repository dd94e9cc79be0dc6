import { call, callForText } from "./api.js";
import { RANKERS, emptyCard, replyBody, showBody } from "./card.js";
import { button, el, notify, when } from "./dom.js";
import { load } from "./playground.js";

/** @import {Run} from "./types.js" */

/**
 * Returns one run, with its feedback.
 * @param {string} id
 * @param {string} listAddress where the list was last shown
 * @param {AbortSignal} signal
 */
export async function runDetail(id, listAddress, signal) {
  const path = `runs/${id}`;
  /** @type {Run} */
  const run = await call(path, { signal });
  const reopen = button("Open in the playground", () => openInPlayground(run, {}));
  const retry = button("Retry with a report", () => openInPlayground(run, { retry_of: run.run_id }));
  const remove = button("Delete", async () => {
    if (!confirm("Delete this run and its feedback?")) return;
    await callForText(path, { method: "DELETE" });
    location.hash = listAddress;
    notify("Deleted.");
  });
  const card = emptyCard(run.response.ranker);
  showBody(card, replyBody(run.response, run.request, [reopen, retry, remove]));
  const about = el("section", { className: "panel" },
    el("div", { className: "heading" },
      el("h2", {}, run.function ?? "Run", run.retry && el("span", { className: "badge" }, "retry")),
      el("a", { href: listAddress }, "Back to the list")),
    el("p", { className: "description" }, run.request.description ?? ""),
    el("small", {}, [when(run.created_at), run.response.model, `${run.response.timings_ms.total.toFixed(1)} ms`, run.run_id].join(" · ")),
    run.retry_of && el("small", {}, "Retry of ", el("a", { href: `#/runs/${run.retry_of}` }, run.retry_of)),
    feedback(run, path));
  return [about, card];
}

/**
 * Gives each field of the run's request to the control of that name.
 * @param {Run} run
 * @param {Record<string, string>} changes
 */
async function openInPlayground(run, changes) {
  const { template, ...request } = run.request;
  const own = typeof template === "object" && template;
  const values = {
    example_budget: "",
    ...Object.fromEntries(Object.entries(request).map(([name, value]) => [name, String(value ?? "")])),
    ...Object.fromEntries(Object.keys(RANKERS).map((ranker) => [`use-${ranker}`, ranker === run.response.ranker])),
    ...(own ? { template: "custom", before: own.before ?? "", after: own.after ?? "" } : { template: String(template) }),
    // As text, since parsing would round long numbers and reorder keys.
    examples: await callForText(`runs/${run.run_id}/examples`),
    retry_of: "", // the run before may since have been deleted
    ...changes,
  };
  location.hash = "#/";
  load({ values, files: [] });
}

/**
 * @param {Run} run
 * @param {string} path
 */
function feedback(run, path) {
  /** Each verdict waits for the one before, so the last to be clicked is the last to arrive. */
  let sending = Promise.resolve();
  const choices = [true, false].map((passed) => {
    const send = async () => {
      await callForText(`${path}/feedback`, { method: "POST", body: JSON.stringify({ passed }) });
      for (const other of choices) other.ariaPressed = String(other === choice);
      notify("Feedback recorded.");
    };
    const choice = button(passed ? "Passed" : "Failed", () => {
      notify("Sending…");
      sending = sending.then(send, send);
      return sending;
    });
    choice.ariaPressed = String(run.feedback?.passed === passed);
    return choice;
  });
  return el("div", { className: "actions" }, "Its code", ...choices);
}
