"""Inputs with resource claims. `size` scales them as it does those of features.py."""
from __future__ import annotations

from collections.abc import Callable
from random import Random

from autoscaled import make_deployment
from control_plane import Object
from features import Objects, make_pool, make_stream
from generators.dra.objects import build_device, build_selectors, build_slice, build_template
from manifests import make_manifest
from objects import make_node

DRIVER = "gpu.nvidia.com"


def list_devices(uuid_prefix: str, count: int) -> list[Object]:
    return [build_device(f"gpu-{index}", {"type": "gpu", "uuid": f"{uuid_prefix}-{index}"},
                         memory="80Gi") for index in range(count)]


def make_device_class() -> Object:
    return make_manifest("DeviceClass", DRIVER, spec=build_selectors(
        [f"device.attributes['{DRIVER}'].type == 'gpu'"]))


def make_claim_template(name: str, *expressions: str) -> Object:
    request = {"deviceClassName": DRIVER, **build_selectors(list(expressions))}
    return build_template(name, "default", {"requests": [{"name": "gpu", "exactly": request}]})


def list_claims(template_name: str) -> list[Object]:
    return [{"name": "gpu", "resourceClaimTemplateName": template_name}]


def make_device_nodes(node_count: int, device_count: int) -> Objects:
    yield make_device_class()
    for index in range(node_count):
        node = make_node(index, 64, 256)
        name = node["metadata"]["name"]
        yield node
        yield build_slice(name, DRIVER, name, list_devices(name, device_count), nodeName=name)


def make_device_pool(name: str, device_count: int) -> Object:
    return make_pool(name, 8 * device_count, 100_000, resourceSlices=[
        {"driver": DRIVER, "devices": list_devices(name, device_count)}])


def make_claim_deployments(count: int) -> Objects:
    yield make_claim_template("gpu")
    for index in range(count):
        yield make_deployment(f"app-{index}", 8, 500, resourceClaims=list_claims("gpu"))


def make_claim_stream(pods_per_hour: int, until: str) -> Object:
    return make_stream("batch", pods_per_hour, until, "20m", 1000,
                       resourceClaims=list_claims("gpu"))


def make_device_claims(size: int, _: Random) -> Objects:
    yield from make_device_nodes(size, 8)
    yield from make_claim_deployments(size)


def make_dense_devices(size: int, _: Random) -> Objects:
    yield from make_device_nodes(size // 12 + 1, 96)
    yield from make_claim_deployments(size)


def make_device_selectors(size: int, _: Random) -> Objects:
    yield from make_device_nodes(size, 8)
    for index in range(size):
        name = f"app-{index}"
        yield make_claim_template(
            name, f"device.capacity['{DRIVER}'].memory.isGreaterThan(quantity('{index}Mi'))")
        yield make_deployment(name, 8, 500, resourceClaims=list_claims(name))


def make_device_backlog(size: int, _: Random) -> Objects:
    """The pods arrive at 115% of the rate that the devices can serve."""
    yield from make_device_nodes(size // 20, 8)
    yield make_claim_template("gpu")
    yield make_manifest("Scenario", "load", streams=[make_claim_stream(size * 138 // 100, "10h")])


def make_autoscaled_devices(size: int, _: Random) -> Objects:
    yield make_device_class()
    yield make_claim_template("gpu")
    yield make_manifest("Scenario", "load", autoscaler={}, nodePools=[make_device_pool("gpu", 8)],
                        streams=[{**make_claim_stream(size, "1d"), "daily": [1, 4, 8, 3]}])


def make_device_sizing(size: int, _: Random) -> Objects:
    yield make_device_class()
    yield from make_claim_deployments(size)
    yield make_manifest("Scenario", "pools", nodePools=[
        {**make_device_pool("large", 8), "count": size}, make_device_pool("small", 4)])


DEVICE_FEATURES: dict[str, Callable[[int, Random], Objects]] = {
    make.__name__.removeprefix("make_").replace("_", "-"): make
    for make in (make_device_claims, make_dense_devices, make_device_selectors,
                 make_device_backlog, make_autoscaled_devices)}
