"""Text -> syntax tree -> typed program."""
