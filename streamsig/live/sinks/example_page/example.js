// Copy this to begin a page of your own. There, write the address out: "ws://127.0.0.1:8765/".
const ADDRESS = `ws://${location.host}/?poses=1`;

const headline = /** @type {HTMLElement} */ (document.querySelector("h1"));
const tally = /** @type {HTMLElement} */ (document.querySelector("p"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
/** @type {Map<string, number>} How often each gesture has started. */
const totals = new Map();
const view = { x: 0, y: 0, size: 0 };

function connect() {
  const socket = new WebSocket(ADDRESS);
  socket.onopen = () => show([]);
  socket.onclose = () => {
    show([]);
    headline.textContent = "Waiting for streamsig…";
    setTimeout(connect, 1000);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "start") react(message.label);
    if (message.type === "state") show(message.people);
    if (message.type === "pose") draw(message.people);
  };
}

/** A `start` comes once for each gesture. This is the place to turn a page or play a sound.
 * @param {string} label */
function react(label) {
  totals.set(label, (totals.get(label) ?? 0) + 1);
  tally.textContent = [...totals].map(([name, total]) => `${name} × ${total}`).join(" · ");
  document.body.style.setProperty("--hue", String(137 * [...totals.keys()].indexOf(label) + 200));
}

/** A `state` says what is going on now, also to a page that has only just connected.
 * @param {{label: string}[]} people */
function show(people) {
  const labels = people.map(({ label }) => label).filter((label) => label !== "none");
  const text = labels.join(" + ") || "Make a gesture";
  if (headline.textContent !== text) headline.textContent = text;
  document.body.classList.toggle("active", labels.length > 0);
}

/** A dot for each joint. Points come in the source's own unit, with y up, so the view follows them.
 * @param {{points: (number[] | null)[]}[]} people */
function draw(people) {
  const points = people.flatMap((person) => person.points).filter((point) => point !== null);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  if (!points.length) return;
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const ease = view.size ? 0.03 : 1;
  view.x += ease * ((left + right) / 2 - view.x);
  view.y += ease * ((bottom + top) / 2 - view.y);
  view.size += ease * (1.4 * Math.max(right - left, top - bottom) - view.size);
  const scale = canvas.height / view.size;
  pen.fillStyle = "white";
  for (const [x, y] of points) {
    pen.beginPath();
    pen.arc(
      canvas.width / 2 + scale * (x - view.x),
      canvas.height / 2 - scale * (y - view.y),
      6,
      0,
      2 * Math.PI,
    );
    pen.fill();
  }
}

connect();
