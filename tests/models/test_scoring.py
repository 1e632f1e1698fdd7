import pytest
import torch

from nameguess.models.folder import ModelFolder
from nameguess.models.loading import load_model, load_tokenizer
from nameguess.models.scoring import Scorer


def test_a_tree_of_tokens_scores_as_separate_texts_do(tiny_model):
    folder = ModelFolder.open(tiny_model)
    answers = [" customer name\n", " customer number\n", " customs\n"]
    questions = [(f"table {i % 7}: a, b\n", f"{i} : cust nm =", answers[: 1 + i % 3]) for i in range(120)]
    scores = list(Scorer(folder, torch.float32).score(questions))

    model, tokenizer = load_model(folder, torch.float32), load_tokenizer(folder.base)
    for (context, question, asked), found in list(zip(questions, scores, strict=True))[::17]:
        prompt = tokenizer.encode(context) + tokenizer.encode(question, add_special_tokens=False)
        for answer, score in zip(asked, found, strict=True):
            tokens = prompt + tokenizer.encode(answer, add_special_tokens=False)
            with torch.no_grad():
                steps = model(torch.tensor([tokens], device=model.device)).logits[0].log_softmax(-1)
            expected = sum(steps[i - 1, tokens[i]].item() for i in range(len(prompt), len(tokens)))
            assert score == pytest.approx(expected, abs=1e-3)
