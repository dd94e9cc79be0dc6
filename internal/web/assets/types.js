/**
 * The parts of openapi.yaml that the page uses.
 * @typedef {{path: string, content: string}} TextFile
 * @typedef {{text: string, nats: number}} Piece
 * @typedef {{path: string, line: number, kind: string, test?: string}} Origin
 * @typedef {{index: number, id?: string, text: string, score: number | null, tokens: number, status: string,
 *   adds?: string[], surprise?: Piece[], origin?: Origin, failed?: boolean | string}} Entry
 * @typedef {{path: string, line: number, reason: string}} Skipped
 * @typedef {{run_id?: string, ranker: string, model: string, prompt: string, prompt_tokens: number,
 *   examples_block?: string, example_tokens?: number, selected: number[], degraded?: string, ranking: Entry[],
 *   skipped?: Skipped[], warnings?: string[], timings_ms: {total: number}}} Reply
 * @typedef {{token_budget?: number | null, example_budget?: number | null}} Budgets
 * @typedef {Budgets & {description?: string, template?: string | {before?: string, after?: string} | null}} Request
 * @typedef {{run_id: string, created_at: string, function?: string, retry: boolean, retry_of?: string}} RunHead
 * @typedef {RunHead & {request: Request, response: Reply, feedback?: {passed: boolean, solution?: string}}} Run
 * @typedef {RunHead & {title: string, ranker: string, examples: number, selected: number, prompt_tokens: number,
 *   passed?: boolean}} RunSummary
 * @typedef {{runs: RunSummary[], next_cursor: string | null}} RunPage
 * @typedef {{ranker: string, runs: number, passed: number, pass_rate: number}} PassRate
 * @typedef {{rankers: PassRate[], retries?: PassRate[]}} Stats
 * @typedef {{name: string, path: string, line: number, language: string, defined: boolean, tested: boolean}} Found
 */
export {};
