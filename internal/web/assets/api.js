import { byId } from "./dom.js";

/**
 * The parts of openapi.yaml that the page uses.
 * @typedef {{text: string, nats: number}} Piece
 * @typedef {{index: number, id?: string, text: string, score: number | null, tokens: number,
 *   status: string, adds?: string[], surprise?: Piece[]}} Entry
 * @typedef {{run_id?: string, ranker: string, model: string, prompt: string, prompt_tokens: number,
 *   selected: number[], degraded?: string, ranking: Entry[], timings_ms: {total: number}}} Reply
 * @typedef {{description: string, signature?: string | null, language?: string | null,
 *   template?: unknown, token_budget?: number | null}} Request
 * @typedef {{run_id: string, created_at: string, request: Request, response: Reply,
 *   feedback?: {passed: boolean, solution?: string}}} Run
 * @typedef {{run_id: string, created_at: string, title: string, ranker: string, examples: number,
 *   selected: number, prompt_tokens: number, passed?: boolean}} RunSummary
 * @typedef {{runs: RunSummary[], next_cursor: string | null}} RunPage
 * @typedef {{rankers: {ranker: string, runs: number, passed: number, pass_rate: number}[]}} Stats
 */

const KEY = "exemplar-key";
const dialog = byId("key-dialog", HTMLDialogElement);
const input = byId("key", HTMLInputElement);
const forget = byId("forget-key", HTMLButtonElement);

forget.hidden = !sessionStorage.getItem(KEY);
forget.onclick = () => {
  sessionStorage.removeItem(KEY);
  location.reload();
};

dialog.addEventListener("close", () => {
  if (dialog.returnValue) sessionStorage.setItem(KEY, input.value.trim());
  forget.hidden = !sessionStorage.getItem(KEY);
  input.value = "";
});

/**
 * Resolves to whether a key was given. Calls that wait together share one dialog.
 * @param {boolean} wrong
 * @returns {Promise<boolean>}
 */
function askForKey(wrong) {
  if (!dialog.open) {
    byId("key-reason", HTMLElement).textContent = wrong ? "That key was refused." : "Its operator can give you one.";
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue !== ""), { once: true });
  });
}

/**
 * Calls the service, and asks for a key if it wants one. A failure throws its detail.
 * @template T
 * @param {string} path relative to the page, which may lie under a proxy's prefix
 * @param {RequestInit} [init]
 * @returns {Promise<T>}
 */
export async function call(path, init = {}) {
  const key = sessionStorage.getItem(KEY);
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.status === 401 && (key !== sessionStorage.getItem(KEY) || (await askForKey(key !== null)))) {
    return call(path, init);
  }
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new Error(body?.detail ?? `The service answered ${response.status}.`);
  return body;
}

/**
 * Returns a shell command that sends body to /rank. It names the key by a variable.
 * @param {string} body
 */
export function curl(body) {
  const quote = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = sessionStorage.getItem(KEY) ? ' -H "Authorization: Bearer $EXEMPLAR_KEY"' : "";
  const url = new URL("rank", location.href).href;
  return `curl ${quote(url)} -H 'Content-Type: application/json'${key} --data-binary ${quote(body)}`;
}
