"""Find drift: a copy that differs from its guideline (`copies`), and a word that a commit replaced (`replaced`)."""
