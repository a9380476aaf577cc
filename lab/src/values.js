// Sorting and export of a table's values. Numbers stay text, since a double would lose
// the last digits of a 64-bit integer or a decimal.

const DECIMAL = /^([+-]?)(\d+)(?:\.(\d+))?$/;
const collator = new Intl.Collator();

/**
 * @param {string} a
 * @param {string} b
 */
export function compareNumbers(a, b) {
  const [x, y] = [Number(a), Number(b)];
  if (x !== y) {
    // As in Spark, NaN is greater than all else.
    return Number.isNaN(x) || Number.isNaN(y)
      ? Number(Number.isNaN(x)) - Number(Number.isNaN(y))
      : x < y
        ? -1
        : 1;
  }
  const [p, q] = [DECIMAL.exec(a), DECIMAL.exec(b)];
  if (!p || !q) {
    return 0;
  }
  const scale = Math.max(p[3]?.length ?? 0, q[3]?.length ?? 0);
  const [m, n] = [p, q].map(([, sign, whole, fraction = ""]) =>
    BigInt(sign + whole + fraction.padEnd(scale, "0")),
  );
  return Number(m > n) - Number(m < n);
}

/**
 * Nulls come first.
 *
 * @param {Column} column
 * @returns {(a: Value, b: Value) => number}
 */
export function comparator(column) {
  const compare = column.kind === "number" ? compareNumbers : collator.compare;
  return (a, b) => (a === null || b === null ? Number(b === null) - Number(a === null) : compare(a, b));
}

/**
 * Writes rows for a spreadsheet. Null is an empty field, and empty text is `""`.
 *
 * @param {Column[]} columns
 * @param {Value[][]} rows
 * @param {string} separator
 */
export function delimited(columns, rows, separator) {
  /**
   * @param {Value} value
   * @param {boolean} numeric
   */
  const field = (value, numeric) => {
    if (value === null || (numeric && /^-?[\w.]+(E-\d+)?$/.test(value))) {
      return value ?? "";
    }
    // An apostrophe keeps a spreadsheet from running the text as a formula.
    const text = /^\s*[=+\-@]|^[\t\r\n]/.test(value) ? `'${value}` : value;
    return /^$|[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const header = columns.map((column) => field(column.name, false));
  const lines = rows.map((row) => row.map((value, i) => field(value, columns[i].kind === "number")));
  return [header, ...lines].map((fields) => fields.join(separator) + "\r\n").join("");
}
