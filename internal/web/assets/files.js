/** @import {TextFile} from "./types.js" */

/** Of a folder, only sources and manifests are sent. A table is sent when it is picked by itself. */
const WANTED = /(\.(py|[cm]?[jt]s|[jt]sx|go|java|rs)|\/(go\.mod|Cargo\.toml|package\.json|tsconfig\.json))$/;
/** Folders of hidden, vendored or built files. */
const UNWANTED = /^(\..+|node_modules|vendor|third_party|site-packages|venv|target|dist|build|__pycache__)$/;
/** This leaves room within the service's default limit on a request. */
const MOST_BYTES = 12 << 20;

/** @typedef {{path: string, file: File}} Picked */

/** @param {string} path that of a file in a folder that was picked */
function isWanted(path) {
  return WANTED.test(path) && !path.split("/").slice(1, -1).some((folder) => UNWANTED.test(folder));
}

/**
 * @param {HTMLInputElement} input
 * @returns {Picked[]}
 */
export function chosenIn(input) {
  const files = [...(input.files ?? [])].filter((file) => !file.webkitRelativePath || isWanted(file.webkitRelativePath));
  input.value = "";
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Picked[]>}
 */
export async function droppedIn(transfer) {
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return walk(/** @type {FileSystemDirectoryEntry} */ (entry));
    const file = item.getAsFile();
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemDirectoryEntry} folder
 * @returns {Promise<Picked[]>}
 */
async function walk(folder) {
  const reader = folder.createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    for (const entry of batch) {
      const path = entry.fullPath.slice(1);
      if (entry.isDirectory && !UNWANTED.test(entry.name)) {
        found.push(...(await walk(/** @type {FileSystemDirectoryEntry} */ (entry))));
      } else if (entry.isFile && isWanted(path)) {
        /** @type {File} */
        const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
        found.push({ path, file });
      }
    }
  }
}

/**
 * Throws rather than put a wrong character in a case.
 * @param {File} file
 */
export async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} cannot be read as UTF-8 text. Save it as UTF-8, and add it again.`);
  }
}

/**
 * Returns the files with those picked added, and a sentence on each that was not.
 * @param {TextFile[]} files
 * @param {Picked[]} picked
 */
export async function addTo(files, picked) {
  const kept = files.filter(({ path }) => !picked.some((other) => other.path === path));
  const bytes = kept.reduce((sum, { content }) => sum + content.length, 0) + picked.reduce((sum, { file }) => sum + file.size, 0);
  if (picked.length === 0) return { files, problems: ["That folder holds no source files. Add another, or add files one by one."] };
  if (bytes > MOST_BYTES) return { files, problems: [`That is more than ${MOST_BYTES >> 20} MiB. Add a smaller folder, or only the function's file and its tests.`] };
  const read = await Promise.allSettled(picked.map(async ({ path, file }) => ({ path, content: await textOf(file) })));
  return {
    files: [...kept, ...read.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))],
    problems: read.flatMap((result) => (result.status === "rejected" ? [String(result.reason.message)] : [])),
  };
}
