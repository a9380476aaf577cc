import { element } from "./dom.js";

export const WIDGET = "application/vnd.kiln.widget+json";

let lists = 0;

/**
 * The output of a widget's definition. It has no value, which could only disagree with the bar's.
 *
 * @param {Place} place
 */
export function renderWidget(place) {
  const { label } = /** @type {{label: string}} */ (place.model.data[WIDGET]);
  place.node.replaceChildren(element("div", { className: "kiln-note" }, `${label}: in the bar at the top`));
}

/**
 * An input, and the way to make it show a selection.
 *
 * @param {WidgetDefinition} widget
 * @param {(selected: string[]) => void} pick
 * @returns {{node: HTMLElement, show(selected: string[]): void, commit(): void}}
 */
export function inputOf({ kind, label, choices }, pick) {
  if (kind === "MULTISELECT") {
    const boxes = choices.map((value) => element("input", { type: "checkbox", value }));
    const onchange = () => pick(boxes.filter((box) => box.checked).map((box) => box.value));
    const group = element(
      "div",
      { className: "kiln-choices" },
      ...boxes.map((box) => element("label", {}, box, box.value)),
    );
    return {
      node: element(
        "div",
        { role: "group", ariaLabel: label, className: "kiln-tools", onchange },
        label,
        group,
      ),
      commit() {},
      show: (selected) => boxes.forEach((box) => (box.checked = selected.includes(box.value))),
    };
  }
  const options = choices.map((choice) => element("option", { value: choice }, choice));
  const input = kind === "DROPDOWN" ? element("select", {}, ...options) : element("input");
  let isTyping = false;
  const commit = () => {
    if (isTyping) {
      isTyping = false;
      pick([input.value]);
    }
  };
  Object.assign(input, {
    ariaLabel: label,
    oninput: () => (isTyping = true),
    onchange: commit,
    onblur: commit,
  });
  const node = element("label", {}, label, input);
  if (kind === "COMBOBOX") {
    const id = `kiln-choices-${lists++}`;
    input.setAttribute("list", id);
    node.append(element("datalist", { id }, ...options));
  }
  return { node, commit, show: ([value]) => isTyping || (input.value = value) };
}
