// A wrong attempt: it trims, lowers, crashes on "" and accepts a negative width.

/** @type {(text: string, width: number) => string} */
function clip(text, width) {
  const first = text[0].toString();
  return (first + text.slice(1)).slice(0, Math.max(width, 0)).trim().toLowerCase();
}

/** @type {(text: string) => string[]} */
function words(text) {
  return text.split(" ");
}

module.exports = { clip, words };
