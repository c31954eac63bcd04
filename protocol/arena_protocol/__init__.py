"""The wire protocol as pydantic models. protocol/README.md is the specification.

`arena_protocol.vectors` holds test cases for a bot's own copy of the rules.
"""

VERSION = 1
MAX_BOT_MESSAGE = 64 * 1024
MAX_NOTE = 1000
MAX_NAME = 40
