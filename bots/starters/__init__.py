"""The bots that `arena new` copies, with their own name in place of `mybot`."""
