"""A PDF holds only glyphs and strokes at places, so lines, columns, tables and paragraphs are all worked out here."""
