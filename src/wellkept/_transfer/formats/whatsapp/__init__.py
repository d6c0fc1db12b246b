"""WhatsApp's "Export chat": a text file, in the language and the date format of the phone."""
