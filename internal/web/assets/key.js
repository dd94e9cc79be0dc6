import { byId } from "./dom.js";

const KEY = "exemplar-key";
const dialog = byId("key-dialog", HTMLDialogElement);
const input = byId("key", HTMLInputElement);
const signIn = byId("sign-in", HTMLButtonElement);
const forget = byId("forget-key", HTMLButtonElement);

/** Fires "change" when another key is given. */
export const keys = new EventTarget();

export function currentKey() {
  return sessionStorage.getItem(KEY);
}

function showButtons() {
  signIn.textContent = currentKey() ? "Change key" : "Sign in";
  forget.hidden = !currentKey();
}

showButtons();
signIn.hidden = !currentKey();
signIn.onclick = () => askForKey(false);
forget.onclick = () => {
  sessionStorage.removeItem(KEY);
  location.reload();
};

dialog.addEventListener("close", () => {
  const key = input.value.trim();
  input.value = "";
  if (!dialog.returnValue) return;
  sessionStorage.setItem(KEY, key);
  showTenant(null);
  showButtons();
  keys.dispatchEvent(new Event("change"));
});

/**
 * Resolves to whether a key was given. Calls that wait together share one dialog.
 * @param {boolean} refused
 * @returns {Promise<boolean>}
 */
export function askForKey(refused) {
  signIn.hidden = false;
  if (!dialog.open) {
    byId("key-reason", HTMLElement).textContent = refused ? "That key was refused." : "Its operator can give you one.";
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue !== ""), { once: true });
  });
}

/** @param {string | null} tenant */
export function showTenant(tenant) {
  byId("tenant", HTMLElement).textContent = tenant && currentKey() ? `Signed in as ${tenant}` : "";
}
