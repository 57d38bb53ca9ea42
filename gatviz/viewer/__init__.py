"""The browser-side viewer and the data that it is given."""
