/**
 * @typedef {{checks: Record<string, boolean>, notebook: string, error: string, failures: number, since: number}} Progress
 * @typedef {{seat: string, presence: string, progress: Progress}} Seat
 * @typedef {{title: string, checks: string[], seats: Seat[], now: number}} State
 */

const REFRESH_MS = 2000;

/**
 * Participants write much of what is shown, so all of it goes in as text.
 *
 * @param {string} tag
 * @param {string | number | Node[]} content
 */
function make(tag, content, className = "") {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...(Array.isArray(content) ? content : [String(content)]));
  return node;
}

/**
 * @param {Seat} seat
 * @param {State} state
 */
function rowOf({ seat, presence, progress }, state) {
  const tried = new Map(Object.entries(progress.checks));
  const marks = state.checks.map((name) =>
    !tried.has(name)
      ? make("td", "")
      : tried.get(name)
        ? make("td", "✓", "passed")
        : make("td", "✗", "failed"),
  );
  const minutes = Math.floor((state.now - progress.since) / 60_000);
  return make("tr", [
    make("th", seat),
    make("td", presence, presence),
    make("td", progress.notebook),
    ...marks,
    make("td", progress.error && `${progress.failures}× in ${minutes} min`),
    make("td", progress.error, "error"),
  ]);
}

/** @param {State} state */
function show(state) {
  /** @param {(seat: Seat) => unknown} test */
  const count = (test) => state.seats.filter(test).length;
  const headings = [
    ...["Seat", "Now", "Notebook"].map((text) => make("th", text)),
    ...state.checks.map((name) => make("th", name, "check")),
    ...["Failed", "Stuck on"].map((text) => make("th", text)),
  ];
  const totals = state.checks.map((name) =>
    make(
      "td",
      count((seat) => seat.progress.checks[name] === true),
    ),
  );
  const parts = [
    make("thead", [make("tr", headings)]),
    make(
      "tbody",
      state.seats.map((seat) => rowOf(seat, state)),
    ),
    make("tfoot", [make("tr", [make("th", "Passed"), make("td", ""), make("td", ""), ...totals])]),
  ];
  const table = document.querySelector("table");
  // Left alone while nothing changes, so that its text can be selected.
  if (table?.textContent !== parts.map((part) => part.textContent).join("")) {
    table?.replaceChildren(...parts);
  }
  document.querySelector("h1")?.replaceChildren((document.title = state.title));
  const connected = count((seat) => seat.presence === "connected");
  tell(
    `${connected} of ${state.seats.length} connected, ${count((seat) => seat.progress.error)} on an error.`,
  );
}

/** @param {string} text */
function tell(text) {
  document.getElementById("summary")?.replaceChildren(text);
}

async function refresh() {
  try {
    const answer = await fetch("state");
    if (answer.status === 403) {
      location.reload();
    }
    show(await answer.json());
  } catch {
    tell("The workshop doesn't answer. This is how things last stood.");
  }
  setTimeout(refresh, REFRESH_MS);
}

void refresh();
