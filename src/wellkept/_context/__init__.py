"""The context for one message: what to show, in what words, within what budget.

`build` runs three steps: `gather` does every read, and `select` and `render` are pure.
"""
