from wellkept._language.text import keywords, sentences, terms, words

__all__ = ["keywords", "sentences", "terms", "words"]
