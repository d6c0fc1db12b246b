"""Goals: trees of steps that outlive the process that works on them."""
