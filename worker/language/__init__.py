"""Words, sentences, quantities and languages."""
