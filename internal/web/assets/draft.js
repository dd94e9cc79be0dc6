import { byId, notify } from "./dom.js";

/** @import {TextFile} from "./types.js" */

/**
 * A draft is what the form holds: its controls' values by their ids, and the files.
 * @typedef {{values: Record<string, string | boolean>, files: TextFile[], edited?: boolean}} Draft
 * @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 */

const STORED = "exemplar-drafts";
/** The service tells what pasted text is, since this name does not. */
const PASTED = "pasted";

export const form = byId("request", HTMLFormElement);
const undo = byId("undo", HTMLButtonElement);
const controls = /** @type {Control[]} */ ([...form.querySelectorAll("textarea, input:not([type=file], [type=range]), select[name]")]);

/** @type {TextFile[]} */
let files = [];
/** Whether the form holds work that would be missed. */
let edited = false;
/** @type {Draft[]} work that a sample or a run has replaced, oldest first */
let earlier = [];

/** @param {string} id */
export function field(id) {
  return /** @type {Control} */ (form.elements.namedItem(id));
}

/** @param {Control} control */
function isCheckbox(control) {
  return control.type === "checkbox" ? /** @type {HTMLInputElement} */ (control) : undefined;
}

/** @returns {Draft} */
function current() {
  return { values: Object.fromEntries(controls.map((c) => [c.id, isCheckbox(c)?.checked ?? c.value])), files, edited };
}

/** @param {Draft} draft */
function show(draft) {
  form.reset();
  field("source").value = "";
  for (const section of form.querySelectorAll("details")) section.open = false;
  for (const control of controls.filter((c) => c.id in draft.values)) {
    const value = draft.values[control.id];
    const box = isCheckbox(control);
    if (box) box.checked = Boolean(value);
    else control.value = String(value);
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    if (control.value) control.closest("details")?.toggleAttribute("open", true);
  }
  files = draft.files;
  edited = Boolean(draft.edited);
  undo.hidden = earlier.length === 0;
}

/** Keeps the drafts for a reload, in this tab only, since they hold code. */
function save() {
  const drafts = [...earlier, current()];
  try {
    sessionStorage.setItem(STORED, JSON.stringify(drafts));
    onbeforeunload = null;
  } catch {
    onbeforeunload = (event) => event.preventDefault();
    try {
      sessionStorage.setItem(STORED, JSON.stringify(drafts.map((draft) => ({ ...draft, files: [] }))));
    } catch {
      notify("This is too much text to keep through a reload.");
    }
  }
}

export function restore() {
  earlier = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
  show(earlier.pop() ?? { values: {}, files: [] });
}

export function noteEdit() {
  edited = true;
  save();
}

/** @param {Draft} draft */
export function replace(draft) {
  if (edited) earlier.push(current());
  show(draft);
  save();
}

/**
 * Changes some values, in a way that can be undone.
 * @param {Record<string, string>} values
 */
export function amend(values) {
  const draft = current();
  replace({ ...draft, values: { ...draft.values, ...values } });
}

/** Brings back the work that was last replaced. Any newer work goes to the back of the line. */
export function bringBack() {
  const draft = earlier.pop();
  if (!draft) return;
  if (edited) earlier.unshift(current());
  show(draft);
  save();
}

export function addedFiles() {
  return files;
}

/** @param {TextFile[]} next */
export function setFiles(next) {
  files = next;
  noteEdit();
}

/** Returns the files that a request holds. */
export function allFiles() {
  const pasted = field("cases").value;
  return pasted.trim() ? [...files, { path: PASTED, content: pasted }] : files;
}

export function hasCases() {
  return allFiles().length > 0 || field("examples").value.trim() !== "";
}

/** Returns the fields that have a value, apart from those that are sent as typed. */
export function requestFields() {
  const named = controls.filter((c) => c.name && c.value !== "");
  /** @type {Record<string, unknown>} */
  const fields = Object.fromEntries(named.map((c) => [c.name, c.type === "number" ? Number(c.value) : c.value]));
  if (fields.template === "custom") fields.template = { before: field("before").value, after: field("after").value };
  if (!files.some(({ path }) => path === fields.source)) delete fields.source;
  // With files, even none, a request needs neither a description nor a function.
  if (allFiles().length > 0 || !(fields.description || fields.function)) fields.files = allFiles();
  return fields;
}

/**
 * Returns a function that makes the body of a request from the form as it is now.
 * The examples and the seed go as they were typed, since parsing would round long numbers.
 * @returns {(more: {ranker: string, store?: boolean, explain?: boolean}) => string}
 */
export function requestMaker() {
  const fields = requestFields();
  const examples = field("examples").value.trim() || (fields.files ? "" : "[]");
  const seed = field("seed").value;
  const typed = (examples && `,"examples":${examples}`) + (seed && `,"seed":${seed}`);
  return (more) => `${JSON.stringify({ ...more, ...fields }).slice(0, -1)}${typed}}`;
}
