"""What an answer means for the one who has to act on it. Nothing here is part of a run."""
