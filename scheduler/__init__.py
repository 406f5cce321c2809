"""The only code that touches the user's folders: intake, admission, recovery and export."""
