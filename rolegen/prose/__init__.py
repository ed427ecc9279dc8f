"""Analysis of the text in descriptions, prompts and guidelines. It uses only regular expressions and word lists."""
