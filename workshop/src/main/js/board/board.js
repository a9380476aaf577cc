/**
 * @typedef {{passed: boolean, failures: number, since: number}} Tries
 * @typedef {{name: string, helpSince: number, checks: Record<string, Tries>, notebook: string, error: string, failures: number, since: number}} Progress
 * @typedef {{seat: string, presence: string, progress: Progress, latestCheck: string}} Seat
 * @typedef {{title: string, checks: string[], seats: Seat[], now: number}} State
 */

const REFRESH_MS = 2000;

let shown = "";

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
 * @param {string} check
 */
function triesAt({ progress }, check) {
  return Object.hasOwn(progress.checks, check) ? progress.checks[check] : undefined;
}

/**
 * The check that a seat is working on, or its errors in a row if those are more.
 *
 * @param {Seat} seat
 */
function struggleOf(seat) {
  const tries = triesAt(seat, seat.latestCheck);
  return tries && !tries.passed && tries.failures >= seat.progress.failures ? tries : seat.progress;
}

/**
 * Those who have asked for help come first, in the order of asking, and then those who have failed most.
 *
 * @param {Seat} one
 * @param {Seat} other
 */
function byNeed(one, other) {
  const never = Number.MAX_SAFE_INTEGER;
  return (
    (one.progress.helpSince || never) - (other.progress.helpSince || never) ||
    struggleOf(other).failures - struggleOf(one).failures
  );
}

/** @param {Seat} seat */
function errorOf({ seat, progress }) {
  const opener = make("button", progress.error.split("\n")[0] ?? "");
  opener.onclick = () => {
    document.querySelector("dialog h2")?.replaceChildren(`${seat} ${progress.name}`);
    document.querySelector("dialog pre")?.replaceChildren(progress.error);
    document.querySelector("dialog")?.showModal();
  };
  return make("td", progress.error ? [opener] : [], "error");
}

/**
 * @param {Seat} seat
 * @param {State} state
 */
function rowOf(seat, state) {
  const { name, helpSince, notebook } = seat.progress;
  const marks = state.checks
    .map((check) => triesAt(seat, check))
    .map((tries) =>
      !tries ? make("td", "") : tries.passed ? make("td", "✓", "passed") : make("td", "✗", "failed"),
    );
  const minutesSince = (/** @type {number} */ time) => `${Math.floor((state.now - time) / 60_000)} min`;
  const { failures, since } = struggleOf(seat);
  const cells = [
    make("th", seat.seat),
    Object.assign(make("td", name), { title: name }),
    helpSince ? make("th", `Help, ${minutesSince(helpSince)}`) : make("td", seat.presence, seat.presence),
    Object.assign(make("td", notebook), { title: notebook }),
    ...marks,
    make("td", failures ? `${failures}× in ${minutesSince(since)}` : "", "stuck"),
    errorOf(seat),
  ];
  return make("tr", cells, helpSince ? "help" : "");
}

/** @param {State} state */
function show(state) {
  /** @param {(seat: Seat) => unknown} test */
  const count = (test) => state.seats.filter(test).length;
  const headings = [
    ...["Seat", "Name", "Now", "Notebook"].map((text) => make("th", text)),
    ...state.checks.map((name) => Object.assign(make("th", [make("span", name)], "check"), { title: name })),
    ...["Failed", "Last error"].map((text) => make("th", text)),
  ];
  const totals = [
    Object.assign(make("th", "Passed"), { colSpan: 4 }),
    ...state.checks.map((check) =>
      make(
        "td",
        count((seat) => triesAt(seat, check)?.passed),
        "total",
      ),
    ),
    Object.assign(make("td", ""), { colSpan: 2 }),
  ];
  const parts = [
    make("thead", [make("tr", headings), make("tr", totals)]),
    make(
      "tbody",
      state.seats.toSorted(byNeed).map((seat) => rowOf(seat, state)),
    ),
  ];
  const table = document.querySelector("table");
  const content = JSON.stringify(state.seats) + parts.map((part) => part.textContent).join("");
  // Left alone while nothing changes, so that its text can be selected.
  if (content !== shown) {
    shown = content;
    table?.replaceChildren(...parts);
  }
  document.querySelector("h1")?.replaceChildren((document.title = state.title));
  const connected = count((seat) => seat.presence === "connected");
  const asking = count((seat) => seat.progress.helpSince);
  tell(
    `${connected} of ${state.seats.length} connected, ${asking} asking for help, ${count((seat) => seat.progress.error)} on an error.`,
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
      document.querySelector("table")?.replaceChildren();
      return location.reload();
    }
    show(await answer.json());
  } catch {
    tell("The workshop doesn't answer. This is how things last stood.");
  }
  setTimeout(refresh, REFRESH_MS);
}

void refresh();
