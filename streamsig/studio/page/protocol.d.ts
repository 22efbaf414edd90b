// What the server sends. `view.py`, `frames.py` and `playback.py` make it.

interface View {
  folder: { name: string; path: string; undo: string | null; problems: string[]; upload_limit: number };
  gestures: Gesture[];
  counter_examples: Take[];
  recordings: Recording[];
  model: {
    origin: "starter" | "own" | null;
    labels: string[];
    version: number;
    /** The share of a running training that is done. */
    training: number | null;
    /** A draft runs while the whole model is trained. */
    refining: boolean;
    saved: boolean;
    error: string | null;
    /** Why the model is not running on this source. */
    objection: string | null;
    needs_legs: string[];
  };
  source: {
    id: string;
    choices: { id: string; name: string }[];
    track: string;
    has_tracks: boolean;
    status: "starting" | "running" | "silent" | "ended" | "failed";
    error: string | null;
    /** What the synthetic performer can be asked for. */
    actions: string[];
    /** How the source differs from the one that the takes came from. */
    mismatch: string | null;
  };
  prompt: TakePrompt | null;
  events: LiveEvent[];
  outputs: Record<OutputKind, Output>;
  /** The command that runs the model with these outputs and no studio. */
  command: string;
  /** By name: how much of a video has been gone through. */
  opening: Record<string, number>;
  notice: { id: number; text: string } | null;
}

interface Take {
  name: string;
  version: string;
  seconds: number;
  video: boolean;
  trimmable: boolean;
  /** The other gesture that it shows, if training left it out for that. */
  looks_like?: string | null;
}

interface Recording extends Take {
  spans: number | null;
}

interface Gesture {
  label: string;
  takes: Take[];
  examples: number;
  either_hand: boolean;
  sensitivity: number;
  grade: "empty" | "untrained" | "weak" | "fair" | "good";
  forecast: string;
  advice: string[];
}

interface TakePrompt {
  label: string;
  number: number;
  takes: number;
  recording: boolean;
  remaining: number;
  seconds: number;
  advice: string;
  note: string;
}

/** Times are seconds since the studio started. */
interface LiveEvent {
  key: number;
  label: string;
  part: string | null;
  confidence: number;
  start: number;
  end: number | null;
  corrected: string | null;
}

type OutputKind = "websocket" | "osc" | "zeromq" | "keys";

interface Output {
  on: boolean;
  /** A port, `host:port`, or a key for each label. */
  setting: string | Record<string, string>;
  sent: string[];
}

interface Skeleton {
  joints: number;
  limbs: [number, number][];
  fingers: [number, number][];
  torso: number[];
  head: number | null;
  dots: number[];
}

/** Left, top, right and bottom, in the unit of the points. */
type Bounds = [number, number, number, number];

/** x and y of each joint in turn; NaN or null where it is not seen. */
type Pose = ArrayLike<number | null>;

interface PartState {
  person: number;
  part?: string;
  label: string;
  scores: Record<string, number>;
  progress?: Record<string, number>;
  counts?: Record<string, number>;
}

/** The header of a live packet, whose body is the picture, if there is one. */
interface LiveFrame {
  now: number;
  /** When the frame reached the program, in Unix milliseconds. */
  arrived: number;
  skeleton: Skeleton;
  bounds: Bounds;
  mirrored: boolean;
  people: { person: number | null; pose: Pose }[];
  states: PartState[];
  hidden: string[];
}

interface Span {
  start: number;
  end: number;
  label: string;
  person?: number | null;
  part?: string | null;
}

/** The header of a recording's packet, whose body is float32 (frames, people, joints, 2). */
interface PlaybackHeader {
  times: number[];
  people: number;
  skeleton: Skeleton;
  bounds: Bounds;
  has_film: boolean;
}

interface Playback extends PlaybackHeader {
  points: Float32Array;
}

type TabName = "teach" | "try" | "review" | "connect";

interface Tab {
  title: string;
  shortcut: string;
  below(): (Node | false | null)[];
  panel(): (Node | false | null)[];
  /** Returns whether it used the key. */
  key?(event: KeyboardEvent): boolean;
}
