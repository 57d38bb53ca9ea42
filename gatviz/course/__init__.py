"""The course, which runs in the browser. Its text is in `gatviz/lessons`."""
