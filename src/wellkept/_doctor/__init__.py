"""`wellkept doctor`: finding what is wrong with a database, and repairing it."""
