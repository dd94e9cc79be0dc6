/**
 * Makes an element. A string among the children becomes text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string | false | undefined)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * Makes a button whose failures are shown.
 * @param {string} label
 * @param {() => Promise<unknown> | void} action
 */
export function button(label, action) {
  const onclick = () => Promise.resolve().then(action).catch((error) => notify(messageOf(error)));
  return el("button", { type: "button", onclick }, label);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error
 * @param {() => Promise<unknown> | void} [retry]
 */
export function failure(error, retry) {
  return el("div", { className: "error", role: "alert" }, el("p", {}, messageOf(error)), retry && button("Try again", retry));
}

/**
 * Shows a passing message, which screen readers also speak.
 * @param {string} text
 */
export function notify(text) {
  const message = el("span", {}, text);
  byId("notice", HTMLElement).replaceChildren(message);
  setTimeout(() => message.remove(), 4000);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} time */
export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
