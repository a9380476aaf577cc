import { element } from "./dom.js";
import { ask } from "./kernel.js";

export const WIDGET = "application/vnd.kiln.widget+json";

/** @typedef {{kind: string, name: string, label: string, value: string, choices: string[]}} WidgetData */

let lists = 0;

/** @param {Place} place */
export function renderWidget(place) {
  const data = /** @type {WidgetData} */ (place.model.data[WIDGET]);
  // The kernel's echo of a change must not take the focus from the input that made it.
  if (place.node.contains(document.activeElement)) {
    return;
  }
  const status = element("span", { className: "kiln-partial", role: "status" });
  /** @param {string} value */
  const send = (value) =>
    ask(place.owner()?.panel, "set-widget", { name: data.name, value }).then(
      () => (status.textContent = ""),
      (error) => (status.textContent = `Not applied: ${error.message}`),
    );
  const control = data.kind === "multiselect" ? checkboxes(data, send) : singleInput(data, send);
  place.node.replaceChildren(element("div", { className: "kiln-tools" }, control, status));
}

/**
 * @param {WidgetData} data
 * @param {(value: string) => void} send
 */
function singleInput({ kind, label, value, choices }, send) {
  const options = choices.map((choice) => element("option", { value: choice }, choice));
  const input = kind === "dropdown" ? element("select", {}, ...options) : element("input");
  Object.assign(input, { value, ariaLabel: label, onchange: () => send(input.value) });
  const field = element("label", {}, label, input);
  if (kind === "combobox") {
    const id = `kiln-choices-${lists++}`;
    input.setAttribute("list", id);
    field.append(element("datalist", { id }, ...options));
  }
  return field;
}

/**
 * @param {WidgetData} data
 * @param {(value: string) => void} send
 */
function checkboxes({ label, value, choices }, send) {
  const boxes = choices.map((choice) =>
    element("input", { type: "checkbox", value: choice, checked: `,${value},`.includes(`,${choice},`) }),
  );
  const onchange = () =>
    send(
      boxes
        .filter((box) => box.checked)
        .map((box) => box.value)
        .join(","),
    );
  const labelled = boxes.map((box) => element("label", {}, box, box.value));
  return element(
    "div",
    { role: "group", ariaLabel: label, className: "kiln-choices", onchange },
    label,
    ...labelled,
  );
}
