"""Score vectors and thesauri against human judgements, on one machine and without Java."""
