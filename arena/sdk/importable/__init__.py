"""This folder is on the import path of a one-file bot."""
