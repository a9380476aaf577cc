// Writes the panel's cells. A name or path stays text in them, even to %sql's own ${...}.

/** @param {string} text */
export function literal(text) {
  const escapes = { "\n": "\\n", "\r": "\\r", "\t": "\\t", $: "\\u0024", "'": "\\'", "\\": "\\\\" };
  return `'${text.replace(/[\n\r\t$'\\]/g, (char) => escapes[/** @type {keyof escapes} */ (char)])}'`;
}

/** @param {string} name */
export function quoted(name) {
  return "`" + name.replaceAll("`", "``") + "`";
}

/** @param {string} name */
export function identifier(name) {
  return /\$[\w{]/.test(name) ? `IDENTIFIER(${literal(quoted(name))})` : quoted(name);
}

/**
 * The path as read_files takes it, where a backslash escapes a wildcard.
 *
 * @param {string} path
 */
export function pattern(path) {
  return path.replaceAll("\\", "\\\\");
}

/**
 * @param {string} path
 * @param {Record<string, string>} options
 */
export function readFiles(path, options = {}) {
  const named = Object.entries(options).map(
    ([name, value]) =>
      `, ${name} => ${/^(header=(true|false)|skipRows=\d+)$/.test(`${name}=${value}`) ? value : literal(value)}`,
  );
  return `read_files(${literal(pattern(path))}${named.join("")})`;
}
