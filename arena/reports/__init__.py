"""Reports as text, an entrant's feedback, and results in the formats that other tools read."""
