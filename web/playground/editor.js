// An editor of one file, made of CodeMirror.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { tokens } from "../views/tokens.js";

/** @import { Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */
/** @import { Extent, Highlight, Position, Remark } from "../views/records.js" */

/** Decorations that an effect replaces, and that move with the text until then. */
function decorations() {
  /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (old, { effects, changes }) => effects.findLast((effect) => effect.is(replace))?.value ?? old.map(changes),
    provide: (own) => EditorView.decorations.from(own),
  });
  return { field, replace };
}

const [highlights, faultyLines] = [decorations(), decorations()];

/** A longer text is left uncoloured, since all of it is coloured at each key. */
const MOST_COLOURED = 200_000;

/** @param {Text} doc @param {string} language */
function colours(doc, language) {
  const found = doc.length <= MOST_COLOURED ? tokens(doc.toString(), language) : [];
  return Decoration.set(Array.from(found, ({ from, to, kind }) => Decoration.mark({ class: kind }).range(from, to)));
}

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {object} options
   * @param {string} options.label
   * @param {string} options.hint What an empty editor shows.
   * @param {() => string} options.language
   * @param {() => void} options.onEdit
   * @param {() => void} [options.onMove] Called when the cursor moves, and the text stays.
   */
  constructor(parent, { label, hint, language, onEdit, onMove }) {
    const listener = EditorView.updateListener.of(({ transactions, docChanged }) => {
      if (!transactions.some((it) => it.isUserEvent("load"))) {
        if (docChanged) onEdit();
        else if (transactions.some((it) => it.isUserEvent("select"))) onMove?.();
      }
    });
    // Ctrl+Enter is left to the page, which runs the program.
    const keys = [...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, indentWithTab];
    const extensions = [
      lineNumbers(), history(), highlightSpecialChars(), placeholder(hint), keymap.of(keys), listener,
      highlights.field, faultyLines.field, EditorView.lineWrapping, EditorState.tabSize.of(4),
      EditorView.decorations.compute(["doc"], ({ doc }) => colours(doc, language())),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  set text(insert) {
    const changes = { from: 0, to: this.view.state.doc.length, insert };
    const effects = [highlights, faultyLines].map(({ replace }) => replace.of(Decoration.none));
    this.view.dispatch({ changes, effects, selection: { anchor: 0 }, scrollIntoView: true, userEvent: "load" });
  }

  /** @returns {Position} */
  get cursor() {
    const { doc, selection } = this.view.state;
    const line = doc.lineAt(selection.main.head);
    return { line: line.number, column: Array.from(doc.sliceString(line.from, selection.main.head)).length + 1 };
  }

  /** The line of this number, or the nearest. @param {number} number */
  #line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  /** The compiler counts characters, and CodeMirror units of UTF-16. @param {Extent} extent */
  #range({ start, end }) {
    const [from, to] = [start, end].map(({ line, column }) =>
      this.#line(line).from + Array.from(this.#line(line).text).slice(0, column - 1).join("").length);
    return { from, to };
  }

  /** @param {Highlight} highlight */
  highlight({ lines, mark, related = [] }) {
    const shown = lines.filter((line) => line > 0);
    const ranges = shown.map((line) => Decoration.line({ class: "lit" }).range(this.#line(line).from));
    const marks = related.map((extent) => ({ extent, look: Decoration.mark({ class: "related" }) }));
    if (mark) marks.push({ extent: mark, look: Decoration.mark({ tagName: "mark" }) });
    for (const { extent, look } of marks) {
      const { from, to } = this.#range(extent);
      if (from < to) ranges.push(look.range(from, to));
    }
    /** @type {StateEffect<unknown>[]} */
    const effects = [highlights.replace.of(Decoration.set(ranges, true))];
    // Someone who is typing keeps their place.
    if (shown.length > 0 && !this.view.hasFocus) {
      const place = mark?.start.line === shown[0] ? this.#range(mark).from : this.#line(shown[0]).from;
      effects.push(EditorView.scrollIntoView(place, { y: "nearest", yMargin: 30 }));
    }
    this.view.dispatch({ effects });
  }

  /** Underlines the diagnostics that point into this file. @param {Remark[]} remarks @param {string} file */
  diagnose(remarks, file) {
    const found = remarks.flatMap(({ severity, message, places }) => {
      const place = places.find((it) => it.file === file);
      if (!place) return [];
      const level = severity === "warning" ? severity : /** @type {const} */ ("error");
      return [{ ...this.#range(place), severity: level, message: place.label ? `${message}: ${place.label}` : message }];
    });
    const lines = found.map(({ from, severity }) => Decoration.line({ class: severity }).range(this.view.state.doc.lineAt(from).from));
    this.view.dispatch(setDiagnostics(this.view.state, found), { effects: faultyLines.replace.of(Decoration.set(lines, true)) });
    return found;
  }
}
