import threading

from gatviz.server.jobs import JobQueue
from gatviz.server.plans import OwnSetup
from gatviz.server.store import Store
from gatviz.server.workspace import Workspace


def after_restart(workspace, visitor="me"):
    return Workspace(Store(workspace.store.folder), visitor)


def under_way(workspace, graph_key, run):
    """A training that ends, with this run, when the returned event is set."""
    gate = threading.Event()
    unclaimed = [run]  # so that the job does not keep it alive

    def work(_job):
        gate.wait()
        return unclaimed.pop()

    queue = JobQueue(workers=1, max_waiting=1, max_results=1)
    workspace.begin(graph_key, OwnSetup(run.graph, run.recipe), lambda: queue.submit(work))
    return gate


def trained(workspace, run):
    under_way(workspace, "karate", run).set()
    assert workspace.pending[-1].filed.wait(60)
