"""Pixels to a canvas, so that a scan goes through the same layout as a text layer. Distances here are in pixels."""
