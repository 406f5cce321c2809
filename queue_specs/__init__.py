"""The plan format: model, reader, JSON Schema and examples."""
