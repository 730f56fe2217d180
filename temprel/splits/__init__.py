"""Items on disk and on the Hub."""
