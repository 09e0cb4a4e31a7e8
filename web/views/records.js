// The records that `src/inspect/page` writes as JSON. This file has only their types.

/** @typedef {{line: number, column: number}} Position */
/** @typedef {{start: Position, end: Position}} Extent */
/** @typedef {{message: string, help: string}} TooLarge */
/** @template T @typedef {{Ok: T} | {Err: TooLarge}} Made */

/**
 * The compilation of one function. If it `fails`, the error is one more step after its last.
 * @typedef {{name: string, first: number, last: number, entries: Entry[], steps: Step[],
 *   fails: boolean, blocks: Block[], code: ?Code}} Func
 * @typedef {{kind: string, word: string, line: number, column: number, block: ?number,
 *   arm: ?number, locals: string[], depth: ?number}} Entry
 * @typedef {Extent & {word: string, primitive: string, action: string, entry: number,
 *   depth: ?number, list: ?string, target: ?number, keep: number, push: number[],
 *   values: number, blocks: number, open: boolean}} Step
 * @typedef {{name: string, insts: Inst[], exit: string, targets: number[], line: number}} Block
 * @typedef {{text: string, line: number, value: number}} Inst
 */

/**
 * What a finished function became. The playground asks for `graph` and `flow` only when it shows them.
 * @typedef {{graph: ?Made<string>, threaded: string[], lowerings: ?Lowerings, flow: ?Flow}} Code
 * @typedef {{equivalent: boolean, blocks: {single_pass: number, ast: number},
 *   rows: {change: string, single_pass: ?string, ast: ?string, line: number}[]}} Lowerings
 * @typedef {{blocks: string[], svg: Made<string>, tables: Made<Table>[]}} Flow
 * @typedef {{facts: string[], order: number[], bottom: number[], rounds: number[][][][],
 *   height: number, bound: number}} Table
 * @typedef {{name: string, title: string, character: string}} Problem
 */

/**
 * @typedef {{roots: number[], judgments: Judgment[],
 *   assumptions: {name: string, type: string, older: ?number}[]}} Types
 * @typedef {Position & {rule: string, statement: boolean, context: ?number, subject: string,
 *   type: ?string, end: Position, premises: number[], condition?: string, failure?: string,
 *   extends?: number}} Judgment
 */

/**
 * A run. Each snapshot is the machine before one instruction. Values, and lists of them, stand
 * once in `values` and `lists`, and are named by their places there.
 * @typedef {{routines: Routine[], globals: Variable[], snapshots: Snapshot[], values: string[][],
 *   lists: (?number)[][], output: number[], ending: Ending}} Recording
 * @typedef {{name: string, func: number, listing: string, instructions: Instruction[],
 *   variables: Variable[]}} Routine
 * @typedef {Extent & {position: number, text: string, inputs: string[],
 *   branch: ?{to: number, arm: ?[block: number, arm: number]}}} Instruction
 * @typedef {{name: string, dims: number[]}} Variable
 * @typedef {[routine: number, instruction: number, list: number]} Frame
 * @typedef {[frames: Frame[], depth: number, shared: number, inputs: number, printed: number]} Snapshot
 * @typedef {{summary: string, fault: ?Remark}} Ending
 */

/**
 * A diagnostic. `text` is all that the terminal shows, and the first place is the primary one.
 * @typedef {{severity: "error" | "warning" | "fault", message: string, text: string,
 *   places: Place[]}} Remark
 * @typedef {Extent & {file: string, label: string}} Place
 */

/**
 * @typedef {{language: string, file: string, first: number, source: string, functions: Func[],
 *   problems: Problem[], types: ?Types, run: ?Recording, words: [string, string][],
 *   diagnostics: Remark[], notes: string[]}} Data
 */

/**
 * One tab.
 * @typedef {object} View
 * @property {string} title
 * @property {() => boolean} applies Whether the program has anything for it to show.
 * @property {() => void} draw Fills the caption and the panels from `state`.
 * @property {"graph" | "flow" | "run"} [needs] The costly part of the data that it draws.
 * @property {(column: number) => void} [follow] Moves to `state.line`, which was just chosen.
 * @property {() => Timeline} [timeline]
 */
/** @typedef {{key: "step" | "round" | "tick", last: number, name: (at: number) => string}} Timeline */

/**
 * What a view points at in the source. A mark is the token at work, and `related` are the
 * other parties to an error.
 * @typedef {{lines: number[], mark?: Extent, related?: Extent[]}} Highlight
 */

export {};
