"""From pictures to poses, with OpenCV and MediaPipe."""
