"""What a chapter needs beyond the public library: its set-up, and the sentences made from its results."""
