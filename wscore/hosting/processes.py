"""Setting up the server's process and its workers, within the memory budget."""

import threading
from functools import partial

import pyarrow as pa
from loky import cpu_count

from wscore.corpus.corpus import Corpus
from wscore.hosting.settings import Settings, limits_for
from wscore.project.cache import forget_results
from wscore.project.disk_cache import drop_sent_tables, send_corpus, send_table
from wscore.project.preparing import set_up_process
from wscore.work.guard import Guard
from wscore.work.queue import QUEUE
from wscore.work.workers import ProcessWorker


def start(settings: Settings) -> None:
    """Apply the limits here, and give the queue its workers, which start when they are used."""
    budget, in_force = settings.budget, limits_for(settings)
    set_up_process(in_force, budget.caches if settings.shared else None)
    drop_sent_tables()
    set_up = partial(set_up_process, in_force, budget.worker_caches if settings.shared else None)
    n_workers = budget.n_workers(cpu_count()) if settings.shared else 2
    back = {pa.Table: send_table}
    QUEUE.use([ProcessWorker(set_up, back | {Corpus: send_corpus}, back) for _ in range(n_workers)])
    if settings.shared:
        guard = Guard(budget, forget_results)
        threading.Thread(target=guard.watch, name="wscore-guard", daemon=True).start()
