import { call } from "./api.js";
import { button, byId, counted, el, failure } from "./dom.js";
import { addedFiles, allFiles, amend, field, form, setFiles } from "./draft.js";
import { addTo, chosenIn, droppedIn, textOf } from "./files.js";

/** @import {Picked} from "./files.js" */
/** @import {Found} from "./types.js" */

const list = byId("file-list", HTMLElement);
const offered = byId("offered", HTMLSelectElement);
const report = byId("report", HTMLTextAreaElement);

/** @type {Found[]} */
let functions = [];
/** Whether the page chose the function, and so may choose again. */
let guessed = false;

/** Has the playground treat a change as if it had been typed. */
function changed() {
  field("cases").dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {string} buttonId
 * @param {string} inputId
 * @param {(picked: Picked[]) => unknown} take
 */
function offerPicker(buttonId, inputId, take) {
  const input = byId(inputId, HTMLInputElement);
  byId(buttonId, HTMLButtonElement).onclick = () => input.click();
  input.oninput = (event) => event.stopPropagation();
  input.onchange = () => take(chosenIn(input));
}

offerPicker("add-files", "file-input", addFiles);
offerPicker("add-folder", "folder-input", addFiles);
offerPicker("add-report", "report-input", addReport);

// Anywhere else on the page, a dropped file would take the page's place.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (!form.checkVisibility()) return;
  droppedIn(event.dataTransfer).then(event.target === report ? addReport : addFiles, (error) => showFiles([error]));
});

/** @param {Picked[]} picked */
async function addFiles(picked) {
  const isReport = picked.length === 1 && picked[0].path.endsWith(".xml");
  if (isReport) return addReport(picked);
  const { files, problems } = await addTo(addedFiles(), picked);
  setFiles(files);
  showFiles(problems);
  changed();
}

/** @param {Picked[]} picked */
async function addReport(picked) {
  try {
    if (picked.length !== 1) throw new Error("A report is one file. Add the one that has this function's tests.");
    report.value = await textOf(picked[0].file);
    report.closest("details")?.toggleAttribute("open", true);
    changed();
  } catch (error) {
    showFiles([error]);
  }
}

/** Shows a draft that has just taken another's place. */
export function showDraft() {
  guessed = false;
  showFiles();
}

/** @param {unknown[]} problems */
function showFiles(problems = []) {
  const files = addedFiles();
  const remove = (/** @type {string} */ label, path = "") => button(label, () => {
    setFiles(files.filter((file) => path !== "" && file.path !== path));
    showFiles();
    changed();
  });
  const rows = files.map(({ path }) => el("li", {}, el("code", {}, path), remove("Remove", path)));
  const summary = el("details", {}, el("summary", {}, counted(files.length, "file")), el("ul", {}, ...rows), remove("Remove all"));
  list.replaceChildren(...(files.length > 0 ? [summary] : []), ...problems.slice(0, 5).map((problem) => failure(problem)));
}

offered.oninput = () => {
  const found = functions[Number(offered.value)];
  const signature = field("signature").value;
  const isAnothers = signature !== "" && !signature.includes(found.name.split(".").at(-1) ?? "");
  if (isAnothers) amend({ signature: "", description: "" });
  guessed = false;
  choose(found);
};
field("function").oninput = () => {
  guessed = false;
  const defining = functions.filter((found) => found.defined && found.name === field("function").value.trim());
  field("source").value = defining.length === 1 ? defining[0].path : "";
  offered.selectedIndex = 0;
};

/** @param {Found | undefined} found */
function choose(found) {
  field("function").value = found?.name ?? "";
  field("source").value = found?.defined ? found.path : "";
}

/**
 * Offers the functions that the service finds in the files. If the user has named
 * none, and only one is tested, it chooses that one.
 * @param {AbortSignal} signal
 */
export async function offerFunctions(signal) {
  const files = allFiles();
  const body = JSON.stringify({ files });
  // If this fails, so does the ranking, which says why.
  /** @type {{functions: Found[]} | false} */
  const reply = files.length > 0 && (await call("functions", { method: "POST", body, signal }).catch(() => false));
  if (signal.aborted) return;
  functions = reply ? reply.functions : [];

  const options = functions.map((found, i) => el("option", { value: String(i) }, `${found.name} (${found.path}:${found.line})`));
  const group = (/** @type {string} */ label, /** @type {(found: Found) => boolean} */ belongs) =>
    el("optgroup", { label, hidden: !functions.some(belongs) }, ...options.filter((_, i) => belongs(functions[i])));
  offered.hidden = functions.length === 0;
  offered.replaceChildren(
    el("option", { disabled: true, selected: true }, `Choose from ${counted(functions.length, "function")} found`),
    group("With tests", (found) => found.defined && found.tested),
    group("Only called by tests", (found) => !found.defined),
    group("Without tests", (found) => found.defined && !found.tested));

  if (field("signature").value || (field("function").value && !guessed)) return;
  const tested = functions.filter((found) => found.tested);
  guessed = tested.length === 1;
  choose(guessed ? tested[0] : undefined);
}
