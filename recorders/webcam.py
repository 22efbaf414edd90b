"""Send the poses of a camera or a video to a feed. Pictures never leave this program.

python recorders/webcam.py                # here
streamsig live tcp://127.0.0.1:5555       # there
"""

import argparse
import sys
from pathlib import Path

import streamsig


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", nargs="?", default="webcam", help="webcam, a camera's number or a video")
    parser.add_argument("--endpoint", default="tcp://127.0.0.1:5555")
    parser.add_argument("--stream", help="the stream's name; by default cam0, or the video's")
    parser.add_argument("--max-people", type=int, default=1, choices=range(1, 17), metavar="N")
    parser.add_argument("--mirror", action="store_true", help="the camera mirrors its picture")
    parser.add_argument("--track", choices=["body", "hands", "body+hands"], default="body")
    parser.add_argument("--pose-model", type=Path, help="MediaPipe's pose landmarker file")
    parser.add_argument("--hand-model", type=Path, help="MediaPipe's hand landmarker file")
    parser.add_argument("--connect", action="store_true", help="join `streamsig live --bind`")
    parser.add_argument("--key", help="our NAME.key_secret")
    parser.add_argument("--allow", action="append", default=[], help="public keys that may connect to us")
    parser.add_argument("--server-key", help="with --connect, the receiver's NAME.key")
    parser.add_argument("--insecure", action="store_true", help="bind beyond loopback without keys")
    given = parser.parse_args()

    link = {name: getattr(given, name) for name in ("connect", "key", "allow", "server_key", "insecure")}
    picture = {name: getattr(given, name) for name in ("mirror", "track", "pose_model", "hand_model")}
    frames = streamsig.open_source(given.source, people=given.max_people, **picture)
    with streamsig.PoseSender(given.endpoint, stream=given.stream, **link) as sender:
        print(f"Sending poses on {sender.endpoint}. Ctrl-C stops.", file=sys.stderr)
        for frame in frames:
            sender.send(frame)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except streamsig.StreamsigError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
