from wellkept._language.word_lists import PLEASANTRIES, STOP_WORDS

__all__ = ["PLEASANTRIES", "STOP_WORDS"]
