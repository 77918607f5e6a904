#!/usr/bin/env python3
"""Measures how far kube-scheduler's 16 workers reorder the feasible nodes (1.35 or later).

Every node is feasible and has the same score, so a sequential scan would find the nodes in their
scan order and select the first. GOMAXPROCS in the environment sets the scheduler's thread count.
"""
from __future__ import annotations

import argparse
import statistics
import time

from control_plane import ControlPlane, Object, wait_until
from manifests import make_manifest
from recording.decisions import LOG_FLAGS, parse_fields

CONFIG = {"percentageOfNodesToScore": 100, "profiles": [{"plugins": {"score": {
    "disabled": [{"name": "*"}], "enabled": [{"name": "ImageLocality"}]}}}]}
POD_SPEC = {"containers": [{"name": "main", "image": "pause"}]}


def read_orders(plane: ControlPlane) -> list[list[str]]:
    """Returns the feasible nodes of each logged cycle, in the order in which they were found."""
    orders: dict[str, list[str]] = {}
    for line in plane.get_log_path("kube-scheduler").read_text().splitlines():
        if "Plugin scored node for pod" in line:
            fields = parse_fields(line)
            orders.setdefault(fields["pod"], []).append(fields["node"])
    return list(orders.values())


def measure_orders(plane: ControlPlane, node_count: int, pod_count: int) -> str:
    """Schedules `pod_count` pods, one at a time, and returns a line of statistics."""
    plane.start_scheduler(CONFIG, *LOG_FLAGS)
    for index in range(pod_count):
        plane.create(make_manifest("Pod", f"pod-{node_count}-{index}", "default", spec=POD_SPEC))
        time.sleep(0.02)
    wait_until(lambda: plane.get_log_path("kube-scheduler").read_text().count("Successfully bound")
               >= pod_count, "the pods were not bound", pause=0.5)
    plane.stop("kube-scheduler")
    orders = read_orders(plane)
    indexes = [{node: index for index, node in enumerate(order)} for order in orders]
    scan_order = sorted(orders[0], key=lambda node: statistics.median(
        index_by_node[node] for index_by_node in indexes))
    reordered_count = sum(order != scan_order for order in orders)
    other_winner_count = sum(order[0] != scan_order[0] for order in orders)
    moved_count = sum(found != expected for order in orders
                      for found, expected in zip(order, scan_order))
    return (f"{node_count} nodes, {len(orders)} cycles: {reordered_count} reordered, "
            f"{other_winner_count} with another winner, "
            f"{moved_count / (node_count * len(orders)):.1%} of nodes at another index")


def make_node(index: int) -> Object:
    return make_manifest("Node", f"node-{index:05}", status={
        "allocatable": {"cpu": "4", "memory": "8Gi", "pods": "10000"}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("node_counts", type=int, nargs="+")
    parser.add_argument("--pods", type=int, default=200, help="cycles for each node count")
    args = parser.parse_args()
    created_count = 0
    with ControlPlane() as plane:
        for node_count in sorted(args.node_counts):
            plane.create_all(map(make_node, range(created_count, node_count)))
            created_count = node_count
            print(measure_orders(plane, node_count, args.pods), flush=True)


if __name__ == "__main__":
    main()
