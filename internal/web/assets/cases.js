import { counted, el } from "./dom.js";

/** @import {Entry, Origin, Piece} from "./types.js" */

/** The nats at which each deeper shade starts. */
const SHADES = [0.5, 2, 4, 7];

/** @type {Record<string, string>} */
const KINDS = { row: "a row of ", test: "all of ", doctest: "a doctest of " };

/**
 * Shows one case as it was written, with where it came from and why it was chosen.
 * @param {Entry} entry
 */
export function caseItem(entry) {
  const code = el("code", {}, entry.text);
  if (entry.surprise) shadeCase(code, entry.surprise);
  const score = entry.score === null ? "" : `score ${Number(entry.score.toPrecision(3))}`;
  return el("li", { value: entry.index },
    code,
    el("small", {}, [entry.id, counted(entry.tokens, "token"), score].filter(Boolean).join(" · ")),
    entry.origin && el("p", { className: "note origin" }, place(entry.origin)),
    Boolean(entry.failed) && el("p", { className: "note" },
      el("b", { className: "failed" }, "Failed"), typeof entry.failed === "string" && `. The attempt gave: ${entry.failed}`),
    entry.adds && el("p", { className: "note adds" }, el("b", {}, "Adds: "), entry.adds.join("; ")));
}

/** @param {Origin} origin */
function place({ path, line, kind, test }) {
  return `${path}:${line}${test ? `, ${KINDS[kind] ?? "in "}${test}` : ""}`;
}

/**
 * Shades a case's text without changing it. The pieces spell the case as the
 * prompt has it, so the escapes and comment marks that it adds are passed over.
 * @param {Element} code
 * @param {Piece[]} pieces
 */
export function shadeCase(code, pieces) {
  let rest = code.textContent ?? "";
  const spans = pieces.map(({ text, nats }) => {
    let length = 0;
    for (const character of text) {
      if (rest.startsWith(character, length)) length += character.length;
    }
    const shade = SHADES.filter((least) => nats >= least).length;
    const span = el("span", { className: `shade-${shade}`, title: `${nats.toFixed(1)} nats` }, rest.slice(0, length));
    rest = rest.slice(length);
    return span;
  });
  code.replaceChildren(...spans, rest);
}
