"""What a context holds in live conversation, on four public sets, beside the peers."""
