"""Replay a Kinect dump, or any other recording, into a feed at its own pace, as the sensor would.

python recorders/kinect_dump.py Seq1_2.csv    # here
streamsig live tcp://127.0.0.1:5555           # there
"""

import argparse
import sys
import time
from dataclasses import replace

import streamsig

PAUSE_BETWEEN_LOOPS = 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dump")
    parser.add_argument("--endpoint", default="tcp://127.0.0.1:5555")
    parser.add_argument("--stream", help="the stream's name; by default the file's")
    parser.add_argument("--loop", action="store_true", help="start again at the end")
    parser.add_argument("--speed", type=float, default=1.0, help="times the recording's own pace")
    parser.add_argument("--format", help="where the file does not settle it")
    parser.add_argument("--layout", help="where joints have no names")
    parser.add_argument("--fps", type=float, help="where there are no times")
    parser.add_argument("--axes", help="where they are not the Kinect's")
    parser.add_argument("--mirror", action="store_true", help="the picture was mirrored")
    parser.add_argument("--connect", action="store_true", help="join `streamsig live --bind`")
    parser.add_argument("--key", help="our NAME.key_secret")
    parser.add_argument("--allow", action="append", default=[], help="public keys that may connect to us")
    parser.add_argument("--server-key", help="with --connect, the receiver's NAME.key")
    parser.add_argument("--insecure", action="store_true", help="bind beyond loopback without keys")
    given = parser.parse_args()

    link = {name: getattr(given, name) for name in ("connect", "key", "allow", "server_key", "insecure")}
    reading = {name: getattr(given, name) for name in ("speed", "format", "layout", "fps", "axes", "mirror")}
    with streamsig.PoseSender(given.endpoint, stream=given.stream, **link) as sender:
        print(f"Sending poses on {sender.endpoint}. Ctrl-C stops.", file=sys.stderr)
        sent = None
        while True:
            offset = None  # keeps the clock running forwards from loop to loop
            for frame in streamsig.open_source(given.dump, **reading):
                if offset is None:
                    offset = 0.0 if sent is None else sent + PAUSE_BETWEEN_LOOPS - frame.time
                sent = frame.time + offset
                sender.send(replace(frame, time=sent))
            if not given.loop or sent is None:
                break
            time.sleep(PAUSE_BETWEEN_LOOPS / given.speed)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except streamsig.StreamsigError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
