// A recording's poses, as the server gives them for playing.

import { request, unpack } from "./server.js";

/** @param {Record<string, string>} query a file's `name` @param {AbortSignal} [signal] @returns {Promise<Playback>} */
export async function loadPlayback(query, signal) {
  const [header, body] = unpack(await (await request("playback", query, { signal })).arrayBuffer());
  return { ...header, points: new Float32Array(body.buffer) };
}

/** @param {Playback} playback @param {number} frame */
export function posesAt({ points, people, skeleton }, frame) {
  const size = 2 * skeleton.joints;
  return Array.from({ length: people }, (_, person) => {
    const first = (frame * people + person) * size;
    return points.subarray(first, first + size);
  });
}

/** The last frame that is not later than `time`. @param {Playback} playback @param {number} time */
export function frameAt({ times }, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time + 1e-3) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The greatest distance that any joint has between two frames.
 * @param {Playback} playback @param {number} a @param {number} b */
export function greatestMove({ points, people, skeleton }, a, b) {
  const joints = people * skeleton.joints;
  let most = 0;
  for (let joint = 0; joint < joints; joint++) {
    const [i, j] = [2 * (a * joints + joint), 2 * (b * joints + joint)];
    most = Math.max(most, Math.hypot(points[i] - points[j], points[i + 1] - points[j + 1]) || 0);
  }
  return most;
}
