"""The wire protocol as pydantic models. protocol/README.md is the specification."""

VERSION = 1
MAX_BOT_MESSAGE = 64 * 1024
MAX_NOTE = 1000
MAX_NAME = 40
