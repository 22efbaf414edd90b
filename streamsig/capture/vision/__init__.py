"""From pictures to poses, with OpenCV, PyAV and MediaPipe."""
