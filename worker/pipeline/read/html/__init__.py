"""Web pages, and the HTML in mails, books and Markdown."""
