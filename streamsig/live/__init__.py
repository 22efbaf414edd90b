"""`Session`, which runs everything live; its sinks; and the window."""
