"""The course, the playground and a gallery, as static pages."""
