import assert from "node:assert";
import { clip, words } from "./clip";
import { describe, expect, test } from "vitest";
describe("clip", () => {
  test("several", () => {
    expect(clip("abc", 2)).toBe("ab");
    expect(clip("ABC", 2)).toBe("AB");
    expect(clip("XYZ", 1)).toBe("X");
  });

  test.each([
    ["hello", 2, "he"],
    ["a b", 2, "a "],
    ["", 3, ""],
  ])("cuts %j to %i", (text, width, want) => {
    expect(clip(text, width)).toBe(want);
  });

  test.each([
    { text: "tom", want: "t" },
    { text: "Tom", want: "T" },
  ])("keeps the case", ({ text, want }) => {
    expect(clip(text, 1)).toEqual(want);
  });

  test("loop", () => {
    for (const [text, want] of [["one", "on"], ["Two", "Tw"], ["Six", "Si"]]) {
      expect(clip(text, 2)).toBe(want);
    }
  });

  test("negative", () => {
    expect(() => clip("abc", -1)).toThrow(RangeError);
  });

  test("long", () => {
    const text = "the quick brown fox jumps over the Lazy dog and runs far away";
    expect(clip(text, 100)).toBe(text);
  });

  test("node", () => {
    assert.strictEqual(clip("Node", 1), "N");
  });

  test.skip("skipped", () => {
    expect(clip("Skip", 1)).toBe("S");
  });
});

describe("passing", () => {
  test("several", () => {
    expect(clip("pass", 1)).toBe("p");
  });
});

test("lists", () => {
  expect(words("a  b")).toEqual(["a", "b"]);
});

test("objects", () => {
  expect({ all: words("a  b"), n: 1 }).toEqual({ all: ["a", "b"], n: 1 });
});
