// Code that receives the events. A JSON string is also a string of JavaScript and of Python.

import { view } from "./state.js";

/** @typedef {{title: string, output: OutputKind | null, code: () => string}} Snippet */

const label = () => JSON.stringify(view.model.labels[0] ?? "wave");
const port = (/** @type {OutputKind} */ kind) => Number(String(view.outputs[kind].setting).split(":").at(-1));

/** @type {Record<string, Snippet>} */
export const SNIPPETS = {
  javascript: {
    title: "JavaScript",
    output: "websocket",
    code: () => `// In a page that is served from localhost
const socket = new WebSocket("ws://127.0.0.1:${port("websocket")}/");
socket.onmessage = ({ data }) => {
  const event = JSON.parse(data);
  if (event.type === "start" && event.label === ${label()}) {
    console.log("Seen:", event.label);
  }
};`,
  },
  python: {
    title: "Python",
    output: "zeromq",
    code: () => `import streamsig

for event in streamsig.subscribe("tcp://127.0.0.1:${port("zeromq")}"):
    if event.type == "start" and event.label == ${label()}:
        print("Seen:", event.label)`,
  },
  osc: {
    title: "OSC",
    output: "osc",
    code: () => `# In TouchDesigner, Max or Unity, listen on UDP port ${port("osc")}. In Python:
from pythonosc import dispatcher, osc_server

routes = dispatcher.Dispatcher()  # the arguments are stream, person, label and confidence
routes.map("/streamsig/start", lambda address, *arguments: print("Seen:", arguments[2]))
osc_server.BlockingOSCUDPServer(("127.0.0.1", ${port("osc")}), routes).serve_forever()`,
  },
  command: {
    title: "Command",
    output: null,
    code: () => view.command,
  },
};
