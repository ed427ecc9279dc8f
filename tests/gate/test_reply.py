import pytest


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("RESULT: done\nEVIDENCE: 4 passed\nNEXT STEP: none", None),
        ("ИТОГ: есть вопросы\nРЕШЕНИЯ: какой формат дат?", None),
        ("VERDICT: APPROVED\nCOVERAGE: src/\nEVIDENCE: 4 passed\nFINDINGS: none", None),
        ("ВЕРДИКТ: REVISE\nПОКРЫТИЕ: src/\nНАХОДКИ: HIGH src/a.py:3 — падает на пустом — вызвать с []", None),
        ("VERDICT: APPROVED\nCOVERAGE: src/", "only with `EVIDENCE:`"),
        ("VERDICT: REVISE\nCOVERAGE: a\nFINDINGS:\n- the code is bad", "each finding must read"),
        ("RESULT: done", "needs `EVIDENCE:`"),
        ("All good!", "`RESULT:` must be"),
        ("RESULT: done\nEVIDENCE:\n" + "log\n" * 99, "over 80 lines"),
    ],
)
def test_a_reply_is_valid_or_its_problem_is_reported(project, reply, problem):
    result = project.run("gate", "reply", project.write("reply.txt", reply))
    assert result.code == bool(problem) and (problem or "is valid") in result.out
