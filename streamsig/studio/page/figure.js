// Drawing people: as skeletons over a picture, or as figures on their own.

/**
 * @typedef {object} Scene
 * @property {Skeleton} skeleton
 * @property {Bounds} bounds
 * @property {{pose: Pose, colour: string}[]} people
 * @property {CanvasImageSource | null} [picture] It fills the bounds.
 * @property {boolean} [mirrored]
 * @property {{points: Pose, colour: string}} [trail]
 */
/** @typedef {[number, number]} Place */

const OUTLINE = "#0d1117b0";

/** @param {HTMLCanvasElement} canvas @param {Scene} scene */
export function drawScene(canvas, { skeleton, bounds, people, picture, mirrored, trail }) {
  const pen = cleared(canvas);
  const [left, top, right, bottom] = bounds;
  const scale = Math.min(canvas.width / (right - left), canvas.height / (bottom - top));
  const [width, height] = [scale * (right - left), scale * (bottom - top)];
  pen.setTransform(mirrored ? -1 : 1, 0, 0, 1, canvas.width / 2, canvas.height / 2);
  if (picture) pen.drawImage(picture, -width / 2, -height / 2, width, height);

  /** @param {Pose} pose @returns {(Place | null)[]} */
  const placed = (pose) =>
    Array.from({ length: pose.length / 2 }, (_, joint) => {
      const [x, y] = [pose[2 * joint] ?? Number.NaN, pose[2 * joint + 1] ?? Number.NaN];
      return Number.isNaN(x) ? null : [(x - left) * scale - width / 2, (y - top) * scale - height / 2];
    });
  for (const { pose, colour } of people)
    (picture ? drawSkeleton : drawFigure)(pen, skeleton, placed(pose), colour);
  if (trail) {
    const places = placed(trail.points);
    stroke(
      pen,
      places,
      places.slice(1).map((_, step) => [step, step + 1]),
      trail.colour,
      canvas.height / 36,
    );
  }
}

/** @param {HTMLCanvasElement} canvas */
export function cleared(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}

/** @param {CanvasRenderingContext2D} pen @param {Skeleton} skeleton @param {(Place | null)[]} places @param {string} colour */
function drawSkeleton(pen, { limbs, fingers, dots }, places, colour) {
  const width = Math.min(Math.max(spread(places) / 25, 3 * devicePixelRatio), 6 * devicePixelRatio);
  for (const [ink, extra] of /** @type {[string, number][]} */ ([
    [OUTLINE, 3],
    [colour, 0],
  ])) {
    stroke(pen, places, limbs, ink, width + extra);
    stroke(pen, places, fingers, ink, 0.7 * width + extra);
  }
  discs(pen, places, [...limbs.flat(), ...dots], "#fff", 0.8 * width);
  discs(pen, places, fingers.flat(), "#fff", 0.5 * width);
}

/** @param {CanvasRenderingContext2D} pen @param {Skeleton} skeleton @param {(Place | null)[]} places @param {string} colour */
function drawFigure(pen, { limbs, fingers, torso, head, dots }, places, colour) {
  const radius = spread(places, limbs.flat());
  const width = Math.max(radius / 11, 1.5);
  if (torso.length && torso.every((joint) => places[joint])) {
    pen.beginPath();
    for (const joint of torso) pen.lineTo(.../** @type {Place} */ (places[joint]));
    pen.fillStyle = `${colour}30`;
    pen.fill();
  }
  stroke(pen, places, limbs, colour, width);
  const lengths = fingers.map(([a, b]) => distance(places[a], places[b]));
  const finger = Math.max(Math.max(0, ...lengths) / 16, 1.2);
  stroke(pen, places, fingers, colour, finger);
  discs(pen, places, fingers.flat(), colour, finger);
  discs(pen, places, dots, colour, Math.max(spread(places) / 18, 1.5));
  if (head !== null) discs(pen, places, [head], colour, 0.19 * radius);
}

/** @param {CanvasRenderingContext2D} pen @param {(Place | null)[]} places @param {number[][]} bones @param {string} colour @param {number} width */
function stroke(pen, places, bones, colour, width) {
  pen.beginPath();
  for (const [from, to] of bones.map(([a, b]) => [places[a], places[b]])) {
    if (from && to) {
      pen.moveTo(...from);
      pen.lineTo(...to);
    }
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {(Place | null)[]} places @param {number[]} joints @param {string} colour @param {number} radius */
function discs(pen, places, joints, colour, radius) {
  pen.beginPath();
  for (const place of [...new Set(joints)].map((joint) => places[joint])) {
    if (place) {
      pen.moveTo(...place);
      pen.arc(...place, radius, 0, 2 * Math.PI);
    }
  }
  Object.assign(pen, { fillStyle: colour }).fill();
}

/** @param {Place | null} a @param {Place | null} b */
function distance(a, b) {
  return a && b ? Math.hypot(a[0] - b[0], a[1] - b[1]) : 0;
}

/** The root mean square distance of joints from their middle. @param {(Place | null)[]} places */
function spread(places, joints = [...places.keys()]) {
  const seen = [...new Set(joints)].map((joint) => places[joint]).filter((place) => place !== null);
  const mean = (/** @type {(place: Place) => number} */ of) =>
    seen.reduce((sum, place) => sum + of(place) / seen.length, 0);
  const middle = /** @type {Place} */ ([mean((place) => place[0]), mean((place) => place[1])]);
  return Math.sqrt(mean((place) => distance(place, middle) ** 2));
}
