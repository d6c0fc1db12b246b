"""`wellkept eval`: checking contexts against what they must and must not show."""
