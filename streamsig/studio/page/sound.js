// Tones for the countdown, for someone who is not looking at the screen.

/** @type {AudioContext | undefined} */
let audio;
let sounded = "";

/** @param {TakePrompt | null} prompt */
export function soundPrompt(prompt) {
  const moment = prompt ? (prompt.recording ? "go" : String(Math.max(Math.ceil(prompt.remaining), 1))) : "";
  if (moment === sounded) return;
  if (moment === "go") tone(880, 0.3);
  else if (sounded === "go") tone(330, 0.2);
  else if (moment) tone(523, 0.07);
  sounded = moment;
}

/** @param {number} hertz @param {number} seconds */
function tone(hertz, seconds) {
  if (!navigator.userActivation?.hasBeenActive) return;
  audio ??= new AudioContext();
  const [wave, volume] = [new OscillatorNode(audio, { frequency: hertz }), new GainNode(audio)];
  volume.gain
    .setValueAtTime(0.15, audio.currentTime)
    .exponentialRampToValueAtTime(0.001, audio.currentTime + seconds);
  wave.connect(volume).connect(audio.destination);
  wave.start();
  wave.stop(audio.currentTime + seconds);
}
