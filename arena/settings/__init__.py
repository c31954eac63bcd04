"""The settings of runs. Flags, file keys, API keywords and the stored form derive from them."""
