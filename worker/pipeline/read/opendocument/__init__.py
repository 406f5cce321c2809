"""OpenDocument texts and spreadsheets, as LibreOffice writes them."""
