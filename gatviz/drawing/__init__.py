"""The network drawing. A Python file and the JavaScript file of its name do the same."""
