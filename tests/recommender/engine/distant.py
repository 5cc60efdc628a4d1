"""A pool that behaves like a cluster, without one."""

import pickle

from recommender.engine.pools import Held, Pool


class DistantPool(Pool):
    """Three shards. Everything that is held is pickled, and work that changes its arguments fails."""

    width = 3
    fetched_bytes = 0

    def hold(self, value):
        return Held(pickle.dumps(value))

    def start(self, work, *arguments):
        sent = [argument if isinstance(argument, Held) else self.hold(argument) for argument in arguments]
        values = [pickle.loads(argument.content) for argument in sent]
        before = pickle.dumps(values)
        result = pickle.loads(pickle.dumps(work))(*values)
        assert pickle.dumps(values) == before, f"{work.__name__} changed its arguments"
        return self.hold(result)

    def fetch(self, held):
        self.fetched_bytes += len(held.content)
        return pickle.loads(held.content)
