import pickle
import weakref

from eurovoc_kg.base.dicts import grouped, memoized


class Repeater:
    def __init__(self, times):
        self.times, self.asked = times, []

    @memoized
    def repeated(self, word):
        self.asked.append(word)
        return word * self.times


def test_groups_keep_the_order_of_keys_and_values():
    assert list(grouped([("b", 2), ("a", 3), ("b", 1)]).items()) == [("b", [2, 1]), ("a", [3])]


def test_a_result_is_computed_once_for_each_object_and_key():
    twice, thrice = Repeater(2), Repeater(3)
    assert [twice.repeated(word) for word in "aba"] == ["aa", "bb", "aa"]
    assert thrice.repeated("a") == "aaa"
    assert twice.asked == ["a", "b"]


def test_an_object_with_results_can_be_pickled_and_is_freed_at_once():
    twice = Repeater(2)
    twice.repeated("a")
    assert pickle.loads(pickle.dumps(twice)).repeated("a") == "aa"
    reference = weakref.ref(twice)
    del twice
    assert reference() is None
