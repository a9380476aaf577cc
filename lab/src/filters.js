// A column's filter. It is parsed here alone: the kernel gets the result, for the rows that aren't shown.

import { compareNumbers } from "./values.js";

const COMPARISON = /^([<>=!≤≥≠]+)\s*(.*)$/s;
const NUMBER = /^[+-]?(\d{1,38}|[1-9]\d{0,2}(,\d{3}){1,11}|(?=\.))(\.\d{1,38})?(e[+-]?\d\d?)?$/i;
const TIME =
  /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[ T](\d\d?)(:[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?)?)?)?)?$/;
const MIDNIGHT = "0000-00-00 00:00:00.000000";

/** @type {Record<string, string>} */
const OPERATORS = {
  "=": "=",
  "==": "=",
  "<>": "<>",
  "!=": "<>",
  "≠": "<>",
  "<": "<",
  "<=": "<=",
  "≤": "<=",
  ">": ">",
  ">=": ">=",
  "≥": ">=",
};

/**
 * Text to find, a comparison such as `>= 5`, `is null` or `is not null`.
 *
 * @param {Column} column
 * @param {string} typed
 * @returns {Filter | undefined} undefined if it can't be understood
 */
export function parseFilter({ kind }, typed) {
  const text = typed.trim();
  if (/^is\s+(not\s+)?null$/i.test(text)) {
    return { operator: text.toLowerCase().replace(/\s+/g, " "), operand: "" };
  }
  const [, sign, bound = text] = COMPARISON.exec(text) ?? [];
  const operand = kind === "number" ? numberIn(bound) : kind === "time" ? timeIn(bound) : bound;
  if (sign === undefined) {
    const piece =
      kind === "number"
        ? /^(-?\d*\.?\d*(E-?\d*)?|nan|-?infinity)$/i.test(text)
        : kind === "time" && /^[-\d:. ]+$/.test(text) && !/^\d{4}-\d-|^\d\d?([-.])\d\d?\1\d{4}/.test(text);
    const sought = piece ? text : operand;
    return sought === undefined ? undefined : { operator: "contains", operand: sought };
  }
  // Text such as !important is something to find.
  if (!(sign in OPERATORS) && kind !== "number" && kind !== "time") {
    return { operator: "contains", operand: text };
  }
  return sign in OPERATORS && operand !== undefined ? { operator: OPERATORS[sign], operand } : undefined;
}

/**
 * @param {Column} column
 * @param {Filter} filter
 * @returns {(value: Value) => boolean}
 */
export function matcher({ kind }, { operator, operand }) {
  if (operator.startsWith("is")) {
    return (value) => (value === null) === (operator === "is null");
  }
  if (operator === "contains") {
    const sought = operand.toLowerCase();
    return (value) => value !== null && value.toLowerCase().includes(sought);
  }
  /** @param {string} value */
  const compare = (value) =>
    kind === "number"
      ? compareNumbers(value, operand)
      : // A day stands for all its times, and a month for all its days.
        compareText(
          kind === "time" ? (value + MIDNIGHT.slice(value.length)).slice(0, operand.length) : value,
          operand,
        );
  return (value) => value !== null && operator.includes("<=>"[Math.sign(compare(value)) + 1]);
}

/** @param {string} text */
function numberIn(text) {
  return /\d/.test(text) && NUMBER.test(text) ? text.replaceAll(",", "") : undefined;
}

/** @param {string} text */
function timeIn(text) {
  const [, year, month, day, hour, rest = ""] = TIME.exec(text) ?? [];
  const date = [year, month, day]
    .filter(Boolean)
    .map((part) => part.padStart(2, "0"))
    .join("-");
  const time = date + (hour ? ` ${hour.padStart(2, "0")}${rest}` : "");
  const parsed = new Date(date);
  return year && Number(hour ?? 0) < 24 && parsed.toJSON()?.startsWith(date) ? time : undefined;
}

/**
 * By code point, as Spark does.
 *
 * @param {string} a
 * @param {string} b
 */
function compareText(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) {
    at++;
  }
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
