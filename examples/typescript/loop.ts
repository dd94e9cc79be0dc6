// Write a function with a chat model: files in, generate, test, retry with the report, send feedback.

import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

interface Ranked {
  run_id: string;
  prompt: string;
}

interface Message {
  role: "user" | "assistant";
  content: string;
}

// This file runs from dist/.
const RUN_TESTS = join(import.meta.dirname, "../../run-tests.sh");
const NO_SANDBOX = 2;

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Sends JSON, with the key that the environment variable holds, if any. */
async function post(url: string, body: object, keyVariable: string): Promise<unknown> {
  const key = process.env[keyVariable];
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) }).catch((error: unknown) =>
    stop(`${url}: ${String(error)}`),
  );
  const text = await response.text();
  return response.ok ? JSON.parse(text || "null") : stop(`${url}: ${text}`);
}

/** Returns whether the code passes the project's tests, and their report. */
function runTests(project: string, source: string, code: string): { passed: boolean; report: string } {
  const run = spawnSync(RUN_TESTS, [project, source], { input: code, encoding: "utf8", stdio: ["pipe", "pipe", "inherit"] });
  if (run.status === NO_SANDBOX) process.exit(NO_SANDBOX);
  return { passed: run.status === 0, report: run.stdout };
}

const { values: args } = parseArgs({
  options: {
    exemplar: { type: "string", default: "http://127.0.0.1:8080" },
    generator: { type: "string" },
    model: { type: "string" },
    project: { type: "string", default: "examples/durations" },
    source: { type: "string", default: "durations.py" },
    function: { type: "string", default: "parse_duration" },
    attempts: { type: "string", default: "3" },
  },
});
if (!args.generator || !args.model) stop("give --generator, an OpenAI-compatible URL up to /v1, and --model");

const files = readdirSync(args.project, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".py") && !path.startsWith("."))
  .sort()
  .map((path) => ({ path, content: readFileSync(join(args.project, path), "utf8") }));
let request: object = { files, source: args.source, function: args.function, template: "chat" };
const messages: Message[] = [];

for (let attempt = 0; attempt < Number(args.attempts); attempt++) {
  const ranked = (await post(`${args.exemplar}/rank`, request, "EXEMPLAR_KEY")) as Ranked;
  messages.push({ role: "user", content: ranked.prompt });
  const chat = { model: args.model, messages, max_tokens: 512 };
  const completion = await post(`${args.generator}/chat/completions`, chat, "GENERATOR_KEY");
  const reply = (completion as { choices: [{ message: Message }] }).choices[0].message.content;
  messages.push({ role: "assistant", content: reply });
  const code = /```\w*\n(.*?)(?:```|$)/s.exec(reply)?.[1] ?? reply;

  const { passed, report } = runTests(args.project, args.source, code);
  await post(`${args.exemplar}/runs/${ranked.run_id}/feedback`, { passed, solution: passed ? code : null }, "EXEMPLAR_KEY");
  console.error(`run ${ranked.run_id}: ${passed ? "passed" : "failed"}`);
  if (passed) {
    console.log(code);
    process.exit(0);
  }
  // Code that hangs or exits leaves no report.
  request = { ...request, retry_of: ranked.run_id, report: report || null };
}
stop("no attempt passed");
