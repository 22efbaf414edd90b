"""One known motion, written in every format as that format's makers describe it."""

import json
import pickle
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from streamsig.capture.options import ReadOptions
from streamsig.pose.layouts import LAYOUTS

FRAMES = 12
# A person three metres from the camera who faces it. Sided joints are the right ones.
_STANDING = {
    **{"pelvis": (0, 0, 3), "spine": (0, 0.2, 3), "chest": (0, 0.35, 3), "neck": (0, 0.5, 3)},
    **{"upper_neck": (0, 0.55, 3), "head": (0, 0.7, 3), "head_top": (0, 0.8, 3), "nose": (0, 0.68, 2.9)},
    **{"eye": (0.03, 0.72, 2.92), "ear": (0.08, 0.7, 3), "shoulder": (0.2, 0.5, 3), "elbow": (0.25, 0.25, 3)},
    **{
        "wrist": (0.25, 0.05, 2.9),
        "hand": (0.25, 0, 2.88),
        "hip": (0.1, -0.05, 3),
        "knee": (0.1, -0.5, 2.95),
    },
    **{"ankle": (0.1, -0.9, 3), "foot": (0.1, -0.95, 2.9), "foot_index": (0.1, -0.95, 2.85)},
    **{"heel": (0.1, -0.95, 3.05), "big_toe": (0.08, -0.95, 2.85), "small_toe": (0.14, -0.95, 2.88)},
    **{"eye_inner": (0.02, 0.72, 2.92), "eye_outer": (0.04, 0.72, 2.92), "clavicle": (0.04, 0.5, 3)},
    **{"mouth_left": (0.03, 0.65, 2.92), "mouth_right": (0.03, 0.65, 2.92), "thumb": (0.23, 0, 2.87)},
    **{"index": (0.24, -0.02, 2.87), "pinky": (0.27, -0.02, 2.89), "hand_tip": (0.25, -0.07, 2.86)},
}


def motion(layout: str, seed: int = 0) -> np.ndarray:
    """(FRAMES, joints, 3) in our axes and metres: the right hand rises."""
    joints = LAYOUTS[layout].joints
    points = np.zeros((FRAMES, len(joints), 3))
    for index, joint in enumerate(joints):
        part = joint.removeprefix("left_").removeprefix("right_")
        points[:, index] = _STANDING[part]
        points[:, index, 0] *= -1 if "left" in joint else 1
        if joint.startswith("right") and part in ("wrist", "hand", "hand_tip", "thumb", "index", "pinky"):
            points[:, index, 1] += np.linspace(0, 0.6, FRAMES)
    return (points + np.random.default_rng(seed).normal(0, 1e-3, points.shape)).round(4)


def pixels(layout: str) -> np.ndarray:
    return motion(layout)[..., :2] * -200 + [320, 240]


def fractions() -> np.ndarray:
    """MediaPipe's landmarks in a picture of 4:3 that is 4 m wide."""
    return (motion("mediapipe33") - [0, 0, 3]) * [-1 / 4, -1 / 3, 1 / 4] + [0.5, 0.5, 0]


def hand() -> np.ndarray:
    """(FRAMES, 21, 3) in our axes and metres: an open hand that points up and moves to the right."""
    thumb = [(-0.03, 0.02), (-0.05, 0.05), (-0.06, 0.08), (-0.07, 0.1)]
    fingers = [(x, y) for x in (-0.02, 0, 0.02, 0.04) for y in (0.09, 0.13, 0.155, 0.175)]
    flat = np.array([(x, y, -y / 10) for x, y in [(0, 0), *thumb, *fingers]])
    return flat + np.linspace(0, 0.03, FRAMES)[:, None, None] * [1, 0, 0]


def with_value(points: np.ndarray, value: float) -> np.ndarray:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), value)], axis=-1)


def lines(rows, separator=",", end="\n") -> str:
    return "".join(separator.join(map(str, row)) + end for row in rows)


def csv_rows(layout="kinect20", points=None, label=None, seed=0) -> list[list]:
    points = motion(layout, seed) if points is None else points
    header = [f"{joint}_{axis}" for joint in LAYOUTS[layout].joints for axis in "xyz"[: points.shape[2]]]
    rows = [["time", *header], *([round(i / 25, 2), *pose.ravel().tolist()] for i, pose in enumerate(points))]
    return (
        rows if label is None else [[*row, cell] for row, cell in zip(rows, ["label", *label], strict=True)]
    )


def save(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def own_csv(folder):
    return save(folder / "take.csv", lines(csv_rows()))


def precog(folder, name="Seq1_3.csv", seed=0):
    header = "HipCenter; Spine; ShoulderCenter; Head; ShoulderLeft\n"
    rows = (
        [*(" ".join(map(str, p)) for p in pose), int(i > 5)]
        for i, pose in enumerate(motion("kinect20", seed))
    )
    return save(folder / name, header + lines(rows, ";"))


def msrc12(folder):
    save(folder / "p2_1_2A_p12.tagstream", f"XQPCTick;Tag\r\n{int(100.2 * 49_875_000)};G2  Duck")
    rows = ([10**8 + i * 40_000, *pose.ravel()] for i, pose in enumerate(with_value(motion("kinect20"), 1)))
    return save(folder / "P2_1_2A_p12.csv", lines(rows, " ", "\r\n"))


def utkinect(folder):
    save(folder / "actionLabel.txt", "s01_e01\nwalk: 1 2\ns02_e01\nwaveHands: 8 20\ncarry:  NaN NaN\n\n")
    rows = ([4 * i, *pose.ravel()] for i, pose in enumerate(motion("kinect20")))
    return save(folder / "joints" / "joints_s02_e01.txt", lines(rows, "  "))


def msr_action3d(folder, name="a01_s05_e01_skeleton3D.txt", seed=0):
    order = [4, 8, 2, 1, 12, 16, 0, 5, 9, 6, 10, 7, 11, 13, 17, 14, 18, 15, 19, 3]
    joints = with_value(motion("kinect20", seed)[:, order], 0).reshape(-1, 4)
    if "3D" not in name:
        x, y, z, _ = joints.T
        joints = np.column_stack([160 + 285.7 * x / z, 120 - 285.7 * y / z, 250 * z, 0 * z])
    return save(folder / name, lines(joints, " "))


def nucla(folder):
    content = {"file_name": "a08_s02_e01_v03", "skeletons": motion("kinect20").tolist(), "label": 7}
    return save(folder / "a08_s02_e01_v03.json", json.dumps(content))


def sbu(folder):
    people = np.stack([motion("sbu15"), motion("sbu15")[:1].repeat(FRAMES, 0) + np.array([1, 0, 0])], axis=1)
    normalised = (people - [1.28, 0.96, 0]) / [-2.56, -1.92, 1.28]
    rows = ([55 + i, *pair.ravel()] for i, pair in enumerate(normalised))
    return save(folder / "s01s02" / "04" / "001" / "skeleton_pos.txt", lines(rows))


def jhmdb(folder):
    save(folder / "splits" / "wave_test_split1.txt", "other.avi 1\nclip.avi 2\n")
    path = save(folder / "joint_positions" / "wave" / "clip" / "joint_positions.mat", "")
    savemat(path, {"pos_img": pixels("jhmdb15").T})
    return path


def ntu(folder, name="S001C002P003R001A050.skeleton"):
    """A chair is listed first, its id differing in the last digit only, and the last frame is empty."""
    text = f"{FRAMES + 1}\r\n"
    for pose in motion("kinect25"):
        text += "2\r\n"
        for body, points in ((72057594037931101, motion("kinect25")[0] * 0.5), (72057594037931102, pose)):
            text += f"{body} 0 1 1 1 1 0 0.02 0.05 2\r\n25\r\n"
            text += lines(([*point, 1, 1, 1, 1, "NaN", 0, 0, 0, 2] for point in points), " ", "\r\n")
    return save(folder / name, text + "0\r\n")


def kinect_v2_csv(folder):
    poses = with_value(motion("kinect25"), 2).astype(object)
    poses[..., 3] = 2
    return save(
        folder / "dump.csv", lines([10**10 + i * 400_000, *p.ravel(), ""] for i, p in enumerate(poses))
    )


def kinectron(folder):
    records = [
        {
            "bodyIndex": 0,
            "trackingId": f"7205759403793540{person}",
            "joints": [{"cameraX": x + person, "cameraY": y, "cameraZ": z} for x, y, z in pose],
            "record_timestamp": 1000 + 40 * frame,
        }
        for frame in range(FRAMES)
        for person, pose in enumerate(motion("kinect25")[[frame, 0]])
    ]
    return save(folder / "bodies.json", json.dumps(records))


def azure_kinect(folder):
    frames = [
        {"bodies": [{"body_id": 1, "joint_positions": pose.tolist()}], "timestamp_usec": 40_000 * i}
        for i, pose in enumerate((motion("azure32") * [-1000, -1000, 1000]).round(1))
    ]
    content = {"bone_list": [["PELVIS", "SPINE_NAVEL"]], "frames": frames, "k4abt_sdk_version": "1.1.2"}
    return save(folder / "tracked.json", json.dumps(content, indent=1))


def openpose(folder):
    for i, pose in enumerate(with_value(pixels("body25"), 0.9)):
        people = [{"person_id": [-1], "pose_keypoints_2d": pose.ravel().tolist()}]
        save(folder / "frames" / f"cam2_{i}_keypoints.json", json.dumps({"version": 1.3, "people": people}))
    return folder / "frames"


def deeplabcut(folder):
    joints = LAYOUTS["coco17"].joints
    header = [
        ["scorer", *["DLC_resnet50"] * 51],
        ["bodyparts", *(joint.title().replace("_", "") for joint in joints for _ in range(3))],
        ["coords", *["x", "y", "likelihood"] * 17],
    ]
    rows = ([i, *pose.ravel()] for i, pose in enumerate(with_value(pixels("coco17"), 0.9)))
    return save(folder / "videoDLC.csv", lines([*header, *rows]))


def mediapipe_csv(folder):
    points = with_value(fractions(), 0.99)
    return save(
        folder / "WAVE.txt", lines([["", *range(132)], *([i, *p.ravel()] for i, p in enumerate(points))])
    )


def numbered_csv(folder):
    header = ["class", *(f"{axis}{number}" for number in range(1, 34) for axis in "xyzv")]
    return save(
        folder / "coords.csv", lines([header, *(["wave", *p.ravel()] for p in with_value(fractions(), 0.99))])
    )


def long_csv(folder):
    rows = (
        [frame, joint, *point]
        for frame, pose in enumerate(pixels("coco17"))
        for joint, point in enumerate(pose)
    )
    return save(folder / "landmarks.csv", lines([["Frame", "LandmarkID", "X", "Y"], *rows]))


def point_lines(folder):
    return save(folder / "movement.txt", lines(motion("kinect25").reshape(-1, 3), " "))


def numpy_frames(folder):
    (folder / "take").mkdir(parents=True, exist_ok=True)
    for frame, pose in enumerate(with_value(fractions(), 0.99)):
        np.save(folder / "take" / f"{frame}.npy", pose.ravel())
    return folder / "take"


def alphapose(folder):
    detections = [
        {"image_id": f"{frame}.jpg", "category_id": 1, "keypoints": pose.ravel().tolist(), "idx": [0.0]}
        for frame, pose in enumerate(with_value(pixels("coco17"), 0.9))
    ]
    return save(folder / "alphapose-results.json", json.dumps(detections))


def mmpose(folder):
    names = "root right_hip right_knee right_foot left_hip left_knee left_foot spine thorax neck_base head"
    names = [*names.split(), *LAYOUTS["h36m17"].joints[11:]]
    frames = [
        {"frame_id": frame, "instances": [{"keypoints": pose.tolist(), "keypoint_scores": [0.9] * 17}]}
        for frame, pose in enumerate(motion("h36m17")[..., [0, 2, 1]], 1)
    ]
    content = {"meta_info": {"keypoint_id2name": dict(enumerate(names))}, "instance_info": frames}
    return save(folder / "results.json", json.dumps(content, indent="\t"))


def trc(folder):
    names = [joint.title().replace("_", "") for joint in LAYOUTS["kinect20"].joints]
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "walk.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [25, 25, FRAMES, 20, "m"],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number}" for number in range(1, 21) for axis in "XYZ")],
        [],
        *([frame + 1, frame / 25, *pose.ravel()] for frame, pose in enumerate(motion("kinect20"))),
    ]
    return save(folder / "walk.trc", lines(rows, "\t"))


def c3d(folder, names=None, points=None):
    """In millimetres, with z up. A residual of -1 marks a marker that was not seen."""
    writer = pytest.importorskip("c3d").Writer(point_rate=25.0)
    points = (motion("kinect20") if points is None else points)[..., [0, 2, 1]] * [1000, -1000, 1000]
    values = with_value(with_value(points, 0), 0)
    values[np.isnan(points[..., 0])] = [0, 0, 0, -1, -1]
    writer.set_point_labels(names or [f"Ann:{joint}" for joint in LAYOUTS["kinect20"].joints])
    writer.set_screen_axis("+X", "+Z")
    writer.add_frames([(pose.astype(np.float32), np.empty((0, 0))) for pose in values])
    with (path := save(folder / "walk.c3d", "")).open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path


def numpy(folder):
    folder.mkdir(exist_ok=True)
    np.save(folder / "take.npy", motion("kinect20"))
    return folder / "take.npy"


def annotation(name="clip", label=3):
    keypoint = pixels("coco17")[None].astype(np.float32)
    scores = np.full(keypoint.shape[:3], 0.9, np.float16)
    return {"frame_dir": name, "label": np.int64(label), "keypoint": keypoint, "keypoint_score": scores}


def pyskl(folder):
    path = save(folder / "set.pkl", "")
    path.write_bytes(pickle.dumps({"split": {"train": ["clip"]}, "annotations": [annotation()]}))
    return path


MOTION_BUILDER = "Hips Spine Neck Head *Shoulder *Arm *ForeArm *Hand *UpLeg *Leg *Foot"


def bvh(folder, name="take.bvh", rig=MOTION_BUILDER, sides=("Left", "Right"), z_up=False, channels=3):
    """The rig faces +z, or -y if z is up, with its left at +x. Its right forearm swings forward and up."""
    hips, spine, neck, head, *limbs = rig.split()
    columns = []

    def joint(name, offset, children="", keyword="JOINT", turns=False):
        x, y, z = offset
        offset = (x, -z, y) if z_up else offset
        moves = keyword == "ROOT" or channels == 6
        columns.append((name, [np.full(FRAMES, value) for value in offset] * moves, turns))
        declared = "6 Xposition Yposition Zposition" if moves else "3"
        children = children or "End Site\n{\nOFFSET 0 0 0\n}\n"
        own = f"OFFSET {lines([offset], ' ')}CHANNELS {declared} Zrotation Xrotation Yrotation"
        return f"{keyword} {name}\n{{\n{own}\n{children}}}\n"

    arms = legs = ""
    for side, x in zip(sides, (1, -1), strict=True):
        collar, arm, forearm, hand, thigh, shin, foot = (limb.replace("*", side) for limb in limbs)
        lower = joint(forearm, (0, -0.25, 0), joint(hand, (0, -0.25, 0.05)), turns=x < 0)
        arms += joint(collar, (0.05 * x, 0.3, 0), joint(arm, (0.15 * x, 0, 0), lower))
        legs += joint(thigh, (0.1 * x, 0, 0), joint(shin, (0, -0.45, 0.05), joint(foot, (0, -0.45, -0.05))))
    torso = joint(spine, (0, 0.2, 0), joint(neck, (0, 0.35, 0), joint(head, (0, 0.15, 0))) + arms)
    hierarchy = joint(hips, (0, 1, 0), torso + legs, "ROOT")
    columns.sort(key=lambda column: hierarchy.index(f" {column[0]}\n"))
    still, swing = np.zeros(FRAMES), np.linspace(0, -150, FRAMES)
    table = np.column_stack([c for _, place, turns in columns for c in (*place, still, swing * turns, still)])
    return save(
        folder / name,
        f"HIERARCHY\n{hierarchy}MOTION\nFrames: {FRAMES}\nFrame Time: 0.04\n{lines(table, ' ')}",
    )


@dataclass(frozen=True)
class Sample:
    write: Callable[[Path], Path]
    layout: str
    fps: float = 25
    shoulders: float = 0.4
    """Their width in the format's unit."""
    label: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)


_RATE = ReadOptions(fps=25)
SAMPLES = {
    "csv": Sample(own_csv, "kinect20"),
    "precog": Sample(precog, "kinect20", 30, label="right_punch"),
    "msrc12": Sample(msrc12, "kinect20", label="duck"),
    "utkinect": Sample(utkinect, "kinect20", 15, label="waveHands"),
    "msr_action3d": Sample(msr_action3d, "kinect20", 15, label="high_arm_wave"),
    "nucla": Sample(nucla, "kinect20", 15, label="donning"),
    "sbu": Sample(sbu, "sbu15", 15, label="pushing"),
    "jhmdb": Sample(jhmdb, "jhmdb15", 30, 80, "wave"),
    "ntu": Sample(ntu, "kinect25", 30, label="A050"),
    "mhad": Sample(lambda folder: bvh(folder, "skl_s08_a07_r01.bvh"), "custom", label="clapping"),
    "bvh": Sample(bvh, "custom"),
    "kinect_v2_csv": Sample(kinect_v2_csv, "kinect25"),
    "kinectron": Sample(kinectron, "kinect25"),
    "azure_kinect": Sample(azure_kinect, "azure32", shoulders=400),
    "openpose": Sample(openpose, "body25", shoulders=80, options=_RATE),
    "deeplabcut": Sample(deeplabcut, "coco17", shoulders=80, options=_RATE),
    "mediapipe_csv": Sample(mediapipe_csv, "mediapipe33", shoulders=0.1, options=_RATE),
    "numpy": Sample(numpy, "kinect20", options=_RATE),
    "numpy_frames": Sample(numpy_frames, "mediapipe33", shoulders=0.1, options=_RATE),
    "numbered_csv": Sample(numbered_csv, "mediapipe33", shoulders=0.1, label="wave", options=_RATE),
    "long_csv": Sample(long_csv, "coco17", shoulders=80, options=_RATE),
    "point_lines": Sample(point_lines, "kinect25", options=_RATE),
    "alphapose": Sample(alphapose, "coco17", shoulders=80, options=_RATE),
    "mmpose": Sample(mmpose, "h36m17", options=_RATE),
    "trc": Sample(trc, "kinect20"),
    "c3d": Sample(c3d, "kinect20", shoulders=400),
    "pyskl": Sample(pyskl, "coco17", shoulders=80, label="3", options=_RATE),
}


def arguments(options: ReadOptions) -> list[str]:
    return [f"--{name}={value}" for name in ("fps", "layout") if (value := getattr(options, name))]
