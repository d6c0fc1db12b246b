from wellkept._context.offers import Section

SECTIONS: tuple[Section, ...] = ()
