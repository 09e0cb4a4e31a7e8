// The colours of source text, for both pages.

const FORTH_KEYWORDS = /[:;]|if|else|then|ahead|begin|again|until|while|repeat|[?+-]?do|[+-]?loop|leave|exit|case|of|endof|endcase|cs-\w+|postpone|immediate/;
const SYSY_KEYWORDS = /int|float|char|void|const|static|if|else|while|for|do|switch|case|default|break|continue|return/;

// Each group's name is the class of what it matches.
const FORTH_TOKENS = new RegExp(
  String.raw`(?<!\S)(?:(?<comment>\\(?!\S).*|\(\s[^)]*\)?)|(?<string>\S*"\s[^"\n]*"?)|` +
  String.raw`(?:(?<keyword>${FORTH_KEYWORDS.source})|(?<number>-?\d+)|(?:expect|accept|token|char|\[char\])\s+\S+)(?!\S))`, "gi");
const SYSY_TOKENS = new RegExp(
  String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))|(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])')|` +
  String.raw`\b(?<keyword>${SYSY_KEYWORDS.source})\b|(?<number>\b\d[\w.]*)`, "g");

/** The stretches of a text that have a colour, in order. @param {string} text @param {string} language */
export function* tokens(text, language) {
  for (const match of text.matchAll(language === "forth" ? FORTH_TOKENS : SYSY_TOKENS)) {
    const kind = Object.entries(match.groups ?? {}).find(([, matched]) => matched)?.[0];
    if (kind) yield { from: match.index, to: match.index + match[0].length, kind };
  }
}

/** The whole of a text as runs, each with its class or none. @param {string} text @param {string} language */
export function* runs(text, language) {
  let done = 0;
  for (const { from, to, kind } of tokens(text, language)) {
    yield { text: text.slice(done, from), kind: "" };
    yield { text: text.slice(from, to), kind };
    done = to;
  }
  yield { text: text.slice(done), kind: "" };
}
