"""Equal expressions are one object."""

import time
from concurrent.futures import ThreadPoolExecutor

from engine.formula import graph


def test_threads_that_ask_for_a_new_node_together_get_the_same_one(monkeypatch):
    make = graph.Node
    monkeypatch.setattr(graph, "Node", lambda *parts: time.sleep(0.01) or make(*parts))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(graph.variable, ["unheard_of"] * 4))) == 1
