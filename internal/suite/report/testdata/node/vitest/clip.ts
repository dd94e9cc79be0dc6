// A wrong attempt: it trims, lowers, crashes on "" and accepts a negative width.

export function clip(text: string, width: number): string {
  const first = text[0].toString();
  return (first + text.slice(1)).slice(0, Math.max(width, 0)).trim().toLowerCase();
}

export function words(text: string): string[] {
  return text.split(" ");
}
