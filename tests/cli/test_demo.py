from wellkept._demo.filling import DEMO_USER, open_demo


def test_the_demos_allergy_is_gone_once_it_is_forgotten():
    with open_demo(every_store=True, embedder=None) as memory:
        marta, question = memory.user(DEMO_USER), "What happened when I had prawns?"
        assert "throat" in marta.context(question).text
        marta.forget(next(fact.id for fact in marta.facts.list() if "shellfish" in fact.text))
        assert "throat" not in marta.context(question).text
