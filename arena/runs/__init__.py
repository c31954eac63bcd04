"""What every kind of run shares: it is opened or resumed, recorded, and summed up."""
