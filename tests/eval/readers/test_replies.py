import inspect
import shutil
import subprocess
import sys

import pytest

from temprel.eval.readers.backend import Reply
from temprel.eval.readers.prompts import vote
from temprel.eval.readers.replies import read_choice, read_winner, read_yes_no

OPTIONS = ("drum, key", "key, drum", "a ball", "no, that does not happen")


@pytest.mark.parametrize(
    ("letter", "replies"),
    [
        ("B", ["B", " b ", "B.", "(B)", "**B**", "B) key, drum", "B. key", "Answer: B", "Key, drum.", "Option B"]),
        ("C", ["The answer is C.", "A dog is seen.\nAnswer: (C)", "<think>A.</think>C", "A ball", "C\n\nIt is round."]),
        ("C", ["The best option is **C. a ball**", "The answer is C because it is round.", "Answer: option C"]),
        (None, ["", "A dog meets a drum.", "I cannot tell.", "E", "A or B", "A, B", "B. drum, key", "<think>B"]),
        (None, ["Answer: A\nAnswer: B", "The answer is not A.", "The answer is a drum.", "C.S. Lewis", "B. or C."]),
        (None, ["A. drum, key\nB. key, drum\nC. a ball", "The answer is A or B.", "A. is wrong"]),
        ("B", ["Answer: B (key, drum)", "The answer is B since the key comes first.", "B: key, drum"]),
        (None, ["Option A: does not match.\nOption B: matches.\nSo B.", "Option A: the frames show no", "A (big) dog"]),
        ("B", ["At first I thought A. The answer is A.</think> B", "Answer: A\n</think>\n\n**B**", "A.[/THINK]B"]),
        ("B", ["◁think▷A.◁/think▷B", "<think>A</think><answer>B</answer>", r"The final answer is \boxed{B}."]),
        (None, ["The answer is A.</think>", "A.</think><think>B", "Cannot tell from these frames"]),
    ],
)
def test_a_choice_is_read_only_when_clear(letter, replies):
    assert [read_choice(reply, OPTIONS) for reply in replies] == [letter] * len(replies)


@pytest.mark.parametrize(
    ("read", "expected", "replies"),
    [
        (read_yes_no, "yes", ["Yes", "yes.", "Yes, it crashes.", "Answer: **YES**"]),
        (read_yes_no, "no", ["No", "No, nothing does.", "The answer is no.", "Yes, it may.</think>No"]),
        (read_yes_no, None, ["Yes or no", "No idea", "Nothing", "Yesterday", "", "Yes, no"]),
        (read_winner, "2", ["2", "2.", "Description 2", "Description 2 is better.", "1 is vague.\nWinner: 2"]),
        (read_winner, "1", ["The first description is better. It is exact.", "Description 1 is better than 2."]),
        (read_winner, None, ["First, both are vague.", "The first description is vague."]),
        (read_winner, None, ["1. Detail: Description 2 is more exact.\nSo 2"]),
        (read_winner, None, ["1 or 2", "12", "1.5", "Both", "1. detail\n2. coverage", "Description 1 is vague."]),
    ],
)
def test_verdicts_are_read_only_when_clear(read, expected, replies):
    assert [read(reply) for reply in replies] == [expected] * len(replies)


def test_a_vote_weighs_confidence_and_never_breaks_a_tie():
    plain, sure, unsure = Reply("x"), Reply("x", 0.9), Reply("x", 0.4)
    assert vote([("A", plain), ("B", plain), ("B", plain), (None, plain)]) == "B"
    assert vote([("A", sure), ("B", unsure), ("B", unsure)]) == "A"
    assert vote([("A", plain), ("B", plain)]) is None
    assert vote([(None, sure)]) is None


def test_the_rules_run_where_temprel_is_not_installed(tmp_path):
    shutil.copy(inspect.getfile(read_choice), tmp_path)
    script = "import sys; sys.path.append('.'); import replies; print(replies.read_choice('A</think>B', 'xy'))"
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", script], cwd=tmp_path, text=True) == "B\n"
