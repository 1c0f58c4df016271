// @ts-check
/// <reference lib="dom" />
// One frame is in flight at a time. The next has whatever has changed meanwhile.

/**
 * @typedef {string | number | boolean} Value
 * @typedef {{name: string, min: number, max: number, help?: string, choices?: string[],
 *            ofMetric?: boolean}} Control
 * @typedef {{device: string, seconds: number, values: Record<string, Value>,
 *            variables: (Control & {value: number})[]}} State
 */

const timePerSecond = 20;
const degreesPerWidth = 180;

const element = (
  /** @type {string} */ id,
) => /** @type {HTMLElement} */ (document.getElementById(id));
const picture = /** @type {HTMLCanvasElement} */ (element("picture"));

/** @type {Control[]} */
const controls = await (await fetch("controls")).json();
/** @type {Map<string, Value>} */
const changes = new Map();
/** @type {Map<string, Value>} */
const variables = new Map();
/** @type {State | undefined} */
let state;
let isBusy = false;
let isStale = false;
/** @type {number | undefined} The clock's reading when time last advanced, while playing. */
let playedAt;

const current = (/** @type {string} */ name) => changes.get(name) ?? state?.values[name];

/** @param {Control} control @param {(value: Value) => void} onChange */
function makeRow(control, onChange) {
  const row = Object.assign(document.createElement("div"), {
    className: "control",
    title: control.help ?? "",
  });
  row.dataset.name = control.name;
  row.append(Object.assign(document.createElement("span"), { textContent: control.name }));
  const add = (/** @type {HTMLInputElement | HTMLSelectElement} */ field, event = "input") => {
    field.ariaLabel = control.name;
    field.addEventListener(event, () => {
      onChange(
        field instanceof HTMLInputElement && field.type === "checkbox"
          ? field.checked
          : field.value,
      );
    });
    row.append(field);
  };
  const input = (/** @type {object} */ properties) =>
    Object.assign(document.createElement("input"), properties);
  if (control.choices?.length) {
    const menu = document.createElement("select");
    menu.append(...control.choices.map((choice) => new Option(choice)));
    // Only a scene or the command line can give the velocity that this needs.
    for (const option of menu.options) option.disabled = option.value === "moving";
    add(menu);
  } else if (control.min === control.max) {
    add(input({ type: "checkbox" }));
  } else {
    add(input({ type: "range", step: "any", min: control.min, max: control.max }));
    add(input({ type: "number", step: "any" }), "change");
  }
  return row;
}

/** @param {Element} row @param {Value | undefined} value */
function show(row, value) {
  row.toggleAttribute("hidden", value === undefined);
  for (
    const field
      of /** @type {NodeListOf<HTMLInputElement>} */ (row.querySelectorAll("input, select"))
  ) {
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.type !== "number") field.value = String(value);
    else if (field !== document.activeElement) {
      field.value = String(Number(Number(value).toPrecision(5)));
    }
  }
}

/** @param {State} shown */
function showState(shown) {
  controls.forEach(({ name }, i) => show(element("controls").children[i], current(name)));
  const list = element("variables");
  const layout = JSON.stringify(shown.variables.map(({ name, min, max }) => [name, min, max]));
  if (list.dataset.layout !== layout) {
    list.dataset.layout = layout;
    list.replaceChildren(...shown.variables.map((variable) =>
      makeRow(variable, (value) => {
        for (const other of state?.variables ?? []) {
          if (!variables.has(other.name)) variables.set(other.name, other.value);
        }
        variables.set(variable.name, value);
        change("variables", [...variables].map((pair) => pair.join("=")).join(","));
      })
    ));
  }
  shown.variables.forEach(({ name, value }, i) =>
    show(list.children[i], variables.get(name) ?? value)
  );
  element("status").textContent = `${picture.width} x ${picture.height} in ${
    (1000 * shown.seconds).toFixed(1)
  } ms on the ${shown.device}`;
}

async function fetchFrame() {
  const settings = [...changes].map(([name, value]) => [name, String(value)]);
  const response = await fetch(`frame?${new URLSearchParams(settings)}`);
  if (!response.ok) throw new Error(await response.text());
  const image = await createImageBitmap(await response.blob());
  Object.assign(picture, { width: image.width, height: image.height });
  picture.getContext("2d")?.drawImage(image, 0, 0);
  image.close();
  state = /** @type {State} */ (JSON.parse(response.headers.get("Reprise-Frame") ?? ""));
  showState(state);
  element("changes").textContent = settings.map((pair) => pair.join("=")).join(" ") || "nothing";
}

async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  while (isStale) {
    isStale = false;
    try {
      await fetchFrame();
      element("error").textContent = "";
    } catch (error) {
      element("error").textContent = error instanceof TypeError
        ? "The server does not answer."
        : /** @type {Error} */ (error).message;
      play(false);
    }
    if (playedAt === undefined) continue;
    const now = performance.now();
    changes.set("time", Number(current("time")) + (timePerSecond * (now - playedAt)) / 1000);
    playedAt = now;
    isStale = true;
    await new Promise(requestAnimationFrame);
  }
  isBusy = false;
}

/** @param {string} name @param {Value} value */
function change(name, value) {
  if (name === "metric") {
    for (const control of controls) if (control.ofMetric) changes.delete(control.name);
  }
  changes.set(name, value);
  refresh();
}

/** @param {boolean} isOn */
function play(isOn) {
  playedAt = isOn ? performance.now() : undefined;
  element("play").textContent = isOn ? "Pause" : "Play";
}

element("controls").append(
  ...controls.map((control) => makeRow(control, (value) => change(control.name, value))),
);
element("play").addEventListener("click", () => {
  play(playedAt === undefined);
  refresh();
});
element("reset").addEventListener("click", () => {
  changes.clear();
  variables.clear();
  play(false);
  refresh();
});
picture.addEventListener("pointerdown", (event) => picture.setPointerCapture(event.pointerId));
picture.addEventListener("pointermove", (event) => {
  if (!state || !picture.hasPointerCapture(event.pointerId)) return;
  const scale = degreesPerWidth / picture.clientWidth;
  const azimuth = Number(current("azimuth")) - scale * event.movementX;
  changes.set("azimuth", azimuth - 360 * Math.round(azimuth / 360));
  change(
    "inclination",
    Math.min(180, Math.max(0, Number(current("inclination")) - scale * event.movementY)),
  );
});
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (state) {
    change(
      "distance",
      Math.max(2.01, Number(current("distance")) * 1.1 ** Math.sign(event.deltaY)),
    );
  }
});
const sceneVersion = async () => (await fetch("version")).text();
let version = await sceneVersion();
setInterval(async () => {
  const latest = await sceneVersion().catch(() => version);
  if (latest === version) return;
  version = latest;
  // The edit may have renamed them, or changed their defaults.
  variables.clear();
  changes.delete("variables");
  refresh();
}, 1000);
refresh();
