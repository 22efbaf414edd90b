"""The window. Only `screen` can be imported without OpenCV and Pillow."""
