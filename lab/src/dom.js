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

/**
 * A list of commands, which shows its label again after one is chosen.
 *
 * @param {string} label
 * @param {Record<string, () => unknown>} commands
 */
export function menu(label, commands) {
  const options = Object.keys(commands).map((name) => element("option", {}, name));
  const select = element(
    "select",
    { ariaLabel: label },
    element("option", { hidden: true }, label),
    ...options,
  );
  select.onchange = () => {
    const chosen = select.value;
    select.selectedIndex = 0;
    commands[chosen]?.();
  };
  return select;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Lets work run once at a time. Calls that come meanwhile make it run once more.
 *
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    while (wanted && !running) {
      [wanted, running] = [false, true];
      await work().finally(() => (running = false));
    }
  };
}
