"""Months of invented chat, with probes of what each context must and must not show."""
