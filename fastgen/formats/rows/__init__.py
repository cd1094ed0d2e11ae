"""Rows of cells as text: what `.txt`, `.csv` and `.map` share."""
