"""An invented user with a few months of history, for `wellkept demo`."""
