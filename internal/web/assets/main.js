import { byId, failure } from "./dom.js";
import { runDetail, runList } from "./runs.js";
import "./playground.js";

const playground = byId("playground", HTMLElement);
const runs = byId("runs", HTMLElement);

/** Shows the view that the address names: #/, #/runs or #/runs/ID. */
async function route() {
  const address = location.hash;
  const match = /^#\/runs(?:\/([\da-f-]+))?$/.exec(address);
  playground.hidden = Boolean(match);
  runs.hidden = !match;
  byId("to-playground", HTMLElement).ariaCurrent = match ? null : "page";
  byId("to-runs", HTMLElement).ariaCurrent = match ? "page" : null;
  runs.replaceChildren();
  if (!match) return;
  const view = await (match[1] ? runDetail(match[1]) : runList()).catch((error) => [failure(error)]);
  if (address !== location.hash) return;
  runs.replaceChildren(...view);
  runs.focus({ preventScroll: true });
}

addEventListener("hashchange", route);
route();
