/**
 * Makes an element. Children that are strings become text nodes, so users' text is never markup.
 *
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[K], "style">>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[K]} */ (made);
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
export function button(label, action) {
  return element("button", { className: "kiln-button", type: "button", onclick: action }, label);
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {string} chosen
 * @param {(choice: string) => void} onChange
 */
export function picker(label, choices, chosen, onChange) {
  const options = choices.map((choice) =>
    element("option", { value: choice, selected: choice === chosen }, choice),
  );
  const select = element("select", { ariaLabel: label, onchange: () => onChange(select.value) }, ...options);
  return element("label", {}, label, select);
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
