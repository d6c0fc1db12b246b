"""The async API: each method runs its sync twin on a thread, so no rule is written twice."""
