"""The run loop, its outputs and its views."""
