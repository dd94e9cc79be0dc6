import { askForKey, currentKey, showTenant } from "./key.js";

/** While a call waits, the service is asked this often whether it is alive, and has as long to say so. */
const PULSE_MS = 5000;
/** How long a call may take, unless it says otherwise. */
const PATIENCE_MS = 45_000;
/** How often a call that got 429 is sent again. */
const RETRIES = 8;

/** @typedef {{method?: string, body?: string, signal?: AbortSignal, headers?: Record<string, string>, patience?: number}} Call */

/** A reply that was not a success. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Calls the service and parses its reply. A failure throws a sentence with the cause and the next step.
 * @template T
 * @param {string} path relative to the page, which may lie under a proxy's prefix
 * @param {Call} [options]
 * @returns {Promise<T>}
 */
export async function call(path, options) {
  const text = await callForText(path, options);
  try {
    return JSON.parse(text, exactSeed);
  } catch {
    throw new Error("The reply was cut short, or is not this service's. Check any proxy in between, and try again.");
  }
}

/**
 * A seed may have more digits than a number keeps.
 * @param {string} name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exactSeed(name, value, context) {
  return name === "seed" && typeof value === "number" ? (context?.source ?? value) : value;
}

/**
 * Asks for a key if the service wants one, and waits out a rate limit.
 * @param {string} path
 * @param {Call} [options]
 * @returns {Promise<string>}
 */
export async function callForText(path, options = {}, retries = RETRIES) {
  const key = currentKey();
  const { response, text } = await exchange(path, options, key);
  if (response.status === 401) {
    if (key !== currentKey() || (await askForKey(key !== null))) return callForText(path, options);
    throw new Refusal(401, "This service needs an API key. Press the button at the top of the page to give one.");
  }
  if (key === currentKey()) showTenant(response.headers.get("X-Exemplar-Tenant"));
  if (response.status === 429 && retries > 0) {
    const seconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return callForText(path, options, retries - 1);
  }
  if (!response.ok) throw new Refusal(response.status, detailOf(response, text));
  return text;
}

/**
 * @param {string} path
 * @param {Call} options
 * @param {string | null} key
 */
async function exchange(path, { method, body, signal, headers, patience = PATIENCE_MS }, key) {
  const giveUp = new AbortController();
  const stop = (/** @type {string} */ why) => giveUp.abort(new Error(why));
  const limit = setTimeout(stop, patience, `No reply came in ${patience / 1000} seconds. Look at the service's /readyz and log, and try again.`);
  const pulse = setInterval(() => {
    fetch("healthz", { signal: AbortSignal.timeout(PULSE_MS) })
      .catch(() => stop("The service has stopped answering. Check that it is running, and try again."));
  }, PULSE_MS);
  let trouble = "The service cannot be reached. Check that it is running, and try again.";
  try {
    const response = await fetch(path, {
      method,
      body,
      headers: { "Content-Type": "application/json", ...headers, ...(key && { Authorization: `Bearer ${key}` }) },
      signal: AbortSignal.any(signal ? [signal, giveUp.signal] : [giveUp.signal]),
    });
    trouble = "The reply was cut short. Check the connection to the service, and try again.";
    return { response, text: await response.text() };
  } catch {
    throw giveUp.signal.reason ?? new Error(trouble);
  } finally {
    clearTimeout(limit);
    clearInterval(pulse);
  }
}

/**
 * @param {Response} response
 * @param {string} text
 * @returns {string}
 */
function detailOf(response, text) {
  if (response.headers.get("Content-Type") === "application/problem+json") return JSON.parse(text).detail;
  return `A proxy answered ${response.status} in place of the service. Check that the service is running, and try again.`;
}

/**
 * Returns a shell command that sends body to /rank. It names the key by a
 * variable, and gives the body as input, since an argument's length is limited.
 * @param {string} body valid JSON, in which no line can be the closing word
 */
export function curl(body) {
  const url = new URL("rank", location.href).href.replaceAll("'", "%27");
  const key = currentKey() ? ' -H "Authorization: Bearer $EXEMPLAR_KEY"' : "";
  return `curl '${url}' -H 'Content-Type: application/json'${key} --data-binary @- <<'JSON'\n${body}\nJSON\n`;
}
