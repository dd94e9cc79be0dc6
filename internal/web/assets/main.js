import { byId, el, failure } from "./dom.js";
import { keys } from "./key.js";
import { resume } from "./playground.js";
import { runDetail } from "./run.js";
import { runList } from "./runs.js";

const playground = byId("playground", HTMLElement);
const runs = byId("runs", HTMLElement);
const toRuns = byId("to-runs", HTMLAnchorElement);

/** Cancels the loading of the view that was left. */
let loading = new AbortController();
/** The page of the list that was last shown, and how far it was scrolled. */
let list = { address: "#/runs", scrolled: 0 };

/** Shows the view that the address names: #/, #/runs?FILTERS or #/runs/ID. */
async function route() {
  const match = /^#\/runs(?:\/([\da-f-]+)|\?(.*))?$/.exec(location.hash);
  const focused = runs.contains(document.activeElement) ? document.activeElement?.id : "";
  if (runs.querySelector(".run-list")) list.scrolled = scrollY;
  playground.hidden = Boolean(match);
  runs.hidden = !match;
  byId("to-playground", HTMLElement).ariaCurrent = match ? null : "page";
  toRuns.ariaCurrent = match ? "page" : null;
  runs.replaceChildren(el("p", { className: "empty", role: "status", ariaBusy: "true" }, "Loading…"));
  loading.abort();
  if (!match) return resume();

  loading = new AbortController();
  const { signal } = loading;
  const [address, id, query] = match;
  if (!id && address !== list.address) list = { address, scrolled: 0 };
  const view = id ? runDetail(id, list.address, signal) : runList(new URLSearchParams(query), signal);
  const content = await view.catch((error) => [failure(error, route)]);
  if (signal.aborted) return;
  runs.replaceChildren(...content);
  (document.getElementById(focused ?? "") ?? runs).focus({ preventScroll: true });
  scrollTo(0, id ? 0 : list.scrolled);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
toRuns.onclick = () => {
  if (location.hash === toRuns.hash) route();
};
// Another key may be another tenant's, whose list starts at its own first page.
keys.addEventListener("change", () => {
  if (runs.hidden) return;
  history.replaceState(null, "", location.hash.replace(/[?&]cursor=[^&]*/, ""));
  route();
});
route();
