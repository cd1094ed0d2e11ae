"""PyInstaller runs this for a program that holds the command line, whose commands are imported by name."""

from PyInstaller.utils.hooks import collect_submodules

hiddenimports = collect_submodules("fastgen.cli")
