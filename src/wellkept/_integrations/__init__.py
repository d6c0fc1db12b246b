"""What the adapters in `wellkept.integrations` are made of."""
