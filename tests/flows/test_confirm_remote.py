"""`confirm` through a courier. Its worker is this process, and every message is packed as if it travelled."""

# ruff: noqa: F811

import random

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.orders import Answer, Order, carry_out
from faultatlas_classifier.repro.preparing import MAX_CHARACTERS
from faultatlas_classifier.repro.remote import SCRIPTS_PER_BATCH, Receipt, RemoteBench, open_remote_sites
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_flows import confirming, frameworks
from faultatlas_miner.progress import quiet
from tests.classifier.repro.fixtures import bwrap, fit_cards, index, toy_workspace, tracker  # noqa: F401


class Courier:
    def __init__(self, workspace, crashes=lambda code: False):
        self.workspace, self.crashes, self.orders = workspace, crashes, []

    def send(self, order):
        self.orders.append(order.pack())
        return self.orders[-1]

    def collect(self, ticket):
        order, answers = Order.unpack(ticket), []
        for answer in carry_out(order, self.workspace.settings.confirm, self.workspace.cache, quiet):
            if answer.job is not None and self.crashes(order.jobs[answer.job].code):
                return Receipt(answers, "the worker was lost")
            answers.append(Answer.unpack(answer.pack()))
        return Receipt(answers)


def test_a_workers_runs_give_the_history_and_record_its_card(tracker, workspace, fit_cards):
    fit_cards("NVIDIA A100, 560.35, 8.0")
    tracker.report(1, "mended")
    tracker.classify()
    summary = confirming.confirm(workspace, releases=["3.0.0", "3.1.0"], courier=Courier(workspace))
    runs = {(run["release"], run["device"]): (run["verdict"], run["gpu"], run["cuda"]) for run in tracker.runs(1)}
    # The index has a GPU build of the second release only.
    assert runs == {
        ("3.0.0", "gpu"): ("not-run", None, None),
        ("3.0.0", "cpu"): ("reproduced", None, None),
        ("3.1.0", "gpu"): ("passed", "NVIDIA A100", "12.6"),
    }
    assert summary.faults == []
    again = Courier(workspace)
    confirming.confirm(workspace, releases=["3.0.0", "3.1.0"], courier=again)
    assert [Order.unpack(order).jobs for order in again.orders] == [()]


def test_a_script_that_brings_workers_down_is_not_run_and_the_rest_are(tracker, workspace):
    faults = ("always", "stricter", "dropped")
    for number, fault in enumerate(faults, 1):
        tracker.report(number, fault)
    tracker.classify()
    for fault in faults:
        courier = Courier(workspace, lambda code, fault=fault: fault in code)
        summary = confirming.confirm(workspace, releases=["3.2.0"], courier=courier, again=True)
        latest = [tracker.runs(number)[-1]["verdict"] for number in (1, 2, 3)]
        assert latest == ["not-run" if each == fault else "reproduced" for each in faults]
        assert summary.faults == ["1 of the scripts could not be run: the worker was lost"]


def test_orders_fit_in_a_prefect_parameter_and_hold_no_password(toy_workspace):
    recipe = toy_workspace.home / "profiles/releases/paddle.toml"
    recipe.write_text('nightly_index = "https://me:hunter2@mirror.example/"\n' + recipe.read_text())
    courier = Courier(toy_workspace)
    courier.collect = lambda ticket: Receipt([], "lost")
    confirming.confirm(toy_workspace, profile="paddle", releases=["3.2.0"], courier=courier)
    order = Order.unpack(courier.orders[0])
    assert (order.recipe.nightly_index, order.limits) == ("https://mirror.example/", Limits())

    noise = "".join(map(chr, random.Random(0).choices(range(0x10000, 0x10FFFF), k=MAX_CHARACTERS)))
    assert len(list(RemoteBench(courier, order, None).run_all([Job(noise[n:]) for n in range(8)]))) == 8
    assert max(map(len, courier.orders)) < 512 << 10


def test_a_batch_that_nobody_takes_does_not_cost_the_results_of_the_others(toy_workspace):
    courier = Courier(toy_workspace)
    with Lab(frameworks.recipe_of(toy_workspace, "paddle"), toy_workspace.cache) as lab:
        [site] = open_remote_sites(courier, lab, ["3.2.0"], "cpu")
    collect = courier.collect

    def all_but_the_first(ticket):
        if ticket == courier.orders[1]:
            raise Unavailable("no worker took it")
        return collect(ticket)

    courier.collect = all_but_the_first
    *first, [last] = site.bench.run_all([Job(f"print({number})") for number in range(SCRIPTS_PER_BATCH + 1)])
    assert list(map(str, first)) == ["no worker took it"] * SCRIPTS_PER_BATCH
    assert last.output == f"{SCRIPTS_PER_BATCH}\n"
