"""From a dossier to a reviewed draft and the report's files."""
