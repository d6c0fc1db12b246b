"""Operations on a scope, and their form as tools for a model."""
