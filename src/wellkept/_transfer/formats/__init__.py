"""One module for each outside format. Each turns what it reads into `items`."""
