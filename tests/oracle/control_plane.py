"""A real Kubernetes control plane on loopback: etcd, kube-apiserver and kube-scheduler.

The programs come from conda-forge and are installed on first use. Environment variables:
  KUBE_VERSION  the conda-forge release (default: 1.34.3)
  KUBE_PREFIX   the installation prefix (default: ~/.cache/schedsim/kube)
  KUBE_BIN_DIR  a directory of executables that override the installed ones of the same name
"""
from __future__ import annotations

import base64
import http.client
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

Object = dict[str, Any]

KUBERNETES_VERSION = "1.34.3"
LOOPBACK = "127.0.0.1"
TOKEN = "loopback-only"
IDLE_SECONDS = 30  # the servers close connections that stay idle for 90
START_SECONDS = 180
CLUSTER_SCOPED = {"Node", "Namespace", "PersistentVolume", "PriorityClass", "RuntimeClass",
                  "StorageClass", "CSINode", "CSIDriver", "DeviceClass", "ResourceSlice"}


def install_binaries(release: str = KUBERNETES_VERSION) -> Path:
    """Returns the directory of the executables of `release`, installing them if necessary."""
    prefix = str(os.environ.get("KUBE_PREFIX", Path.home() / ".cache/schedsim/kube"))
    if release != KUBERNETES_VERSION:
        prefix += f"-{release}"
    if not Path(prefix, "bin/kube-scheduler").exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge",
                        f"kubernetes-server={release}", f"kubernetes-client={release}", "etcd"],
                       check=True, stdout=subprocess.DEVNULL)
    return Path(prefix, "bin")


def find_executable(name: str) -> Path:
    """Returns $KUBE_BIN_DIR/`name` if it exists, otherwise the executable of $KUBE_VERSION."""
    if override_directory := os.environ.get("KUBE_BIN_DIR"):
        if not any(Path(override_directory).glob("kube*")):
            raise SystemExit(f"KUBE_BIN_DIR {override_directory} contains no kube* executable")
        if (executable := Path(override_directory).resolve() / name).exists():
            return executable
    return install_binaries(os.environ.get("KUBE_VERSION") or KUBERNETES_VERSION) / name


def read_version(name: str) -> str:
    """Returns the version of the executable `name`, such as "1.37.0-rc.1"."""
    output = subprocess.check_output([find_executable(name), "--version"], text=True)
    if not (match := re.search(r"v(\d+\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?)", output)):
        raise SystemExit(f"{name} --version printed {output!r}; expected vMAJOR.MINOR.PATCH")
    return match[1]


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def wait_until(condition: Callable[[], object], failure: str, seconds: float = 90,
               pause: float = 0.01) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(failure)
        time.sleep(pause)


def pluralize_kind(kind: str) -> str:
    word = kind.lower()
    if word.endswith("y"):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith("s") else "s")


def get_collection_path(obj: Object) -> str:
    """The API path under which the object is created."""
    kind, version = obj["kind"], obj["apiVersion"]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    if kind in CLUSTER_SCOPED:
        return f"{root}/{pluralize_kind(kind)}"
    return f"{root}/namespaces/{obj['metadata'].get('namespace', 'default')}/{pluralize_kind(kind)}"


def get_object_path(obj: Object) -> str:
    return f"{get_collection_path(obj)}/{obj['metadata']['name']}"


class ApiError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


class Client:
    """Talks to one server on loopback, over a persistent connection for each thread."""

    def __init__(self) -> None:
        self.port = find_free_port()
        self._thread = threading.local()

    def _get_connection(self) -> http.client.HTTPSConnection:
        cached: http.client.HTTPSConnection | None = vars(self._thread).pop("connection", None)
        if cached and time.monotonic() - self._thread.last_used < IDLE_SECONDS:
            return cached
        self_signed = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self_signed.check_hostname = False
        self_signed.verify_mode = ssl.CERT_NONE
        return http.client.HTTPSConnection(LOOPBACK, self.port, context=self_signed, timeout=120)

    def request(self, method: str, path: str, body: object = None) -> str:
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        connection = self._get_connection()
        connection.request(method, path, None if body is None else json.dumps(body),
                           {"Authorization": f"Bearer {TOKEN}", "Content-Type": content_type})
        reply = connection.getresponse()
        text = reply.read().decode()
        self._thread.connection, self._thread.last_used = connection, time.monotonic()
        if reply.status >= 300:
            message = json.loads(text)["message"] if text.startswith("{") else text
            raise ApiError(reply.status, message)
        return text

    def is_ready(self) -> bool:
        try:
            self.request("GET", "/readyz")
        except (OSError, ApiError):
            return False
        return True


class ControlPlane:
    """Use as a context manager; everything it started is stopped on exit."""

    def __init__(self, api_flags: Iterable[str] = ()) -> None:
        self.bin = find_executable("kubectl").parent
        self.scheduler_version = read_version("kube-scheduler")
        self.scheduler_minor_version = int(self.scheduler_version.split(".")[1])
        self.api_server_version = read_version("kube-apiserver")
        self.dir = Path(tempfile.mkdtemp(prefix="control-plane-"))
        self.kubeconfig = self.dir / "kubeconfig"
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._api_flags = list(api_flags)
        self._scheduler_flags: list[str] = []
        api_minor_version = int(self.api_server_version.split(".")[1])  # may be the older one
        if api_minor_version < 35 <= self.scheduler_minor_version:
            self._api_flags += ["--feature-gates=ImageVolume=true,PodTopologyLabelsAdmission=true"]
        if api_minor_version < 37 <= self.scheduler_minor_version:
            self._scheduler_flags += ["--feature-gates=DRADeviceTaintRules=false"]
        self._etcd_port = find_free_port()
        self._api = Client()
        self._scheduler = Client()
        self.address = f"https://{LOOPBACK}:{self._api.port}"

    def __enter__(self) -> ControlPlane:
        try:
            self._write_credentials()
            self._start_api(self._start_etcd())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self.running)):
            self.stop(name)
        shutil.rmtree(self.dir)

    def get_log_path(self, name: str) -> Path:
        return self.dir / f"{name}.log"

    def spawn(self, name: str, *flags: str) -> None:
        with self.get_log_path(name).open("wb") as log:
            self.running[name] = subprocess.Popen([find_executable(name), *flags], stdout=log,
                                                  stderr=log)

    def stop(self, name: str) -> None:
        if process := self.running.pop(name, None):
            process.kill()
            process.wait()

    @contextmanager
    def suspend_scheduler(self) -> Iterator[None]:
        """Stops the scheduler process with SIGSTOP for the duration of the block."""
        self.running["kube-scheduler"].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.running["kube-scheduler"].send_signal(signal.SIGCONT)

    def _write_credentials(self) -> None:
        subprocess.run(["openssl", "genrsa", "-out", self.dir / "accounts.key", "2048"],
                       check=True, capture_output=True)
        (self.dir / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
        server = {"server": self.address, "insecure-skip-tls-verify": True}
        self.kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": TOKEN}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}]}))

    def _start_etcd(self) -> str:
        clients, peers = (f"http://{LOOPBACK}:{port}"
                          for port in (self._etcd_port, find_free_port()))
        self.spawn("etcd", f"--data-dir={self.dir}/etcd", "--unsafe-no-fsync",
                   f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
                   f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
                   f"--initial-cluster=default={peers}")
        return clients

    def _start_api(self, etcd_url: str) -> None:
        key = self.dir / "accounts.key"
        self.spawn("kube-apiserver", f"--etcd-servers={etcd_url}", f"--bind-address={LOOPBACK}",
                   f"--advertise-address={LOOPBACK}", "--endpoint-reconciler-type=none",
                   f"--secure-port={self._api.port}", f"--cert-dir={self.dir}/certs",
                   f"--token-auth-file={self.dir}/tokens", "--authorization-mode=AlwaysAllow",
                   f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
                   "--service-account-issuer=https://localhost",
                   "--enable-priority-and-fairness=false",
                   "--service-cluster-ip-range=192.0.2.0/24", "--allow-privileged",
                   "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
                   *self._api_flags)
        wait_until(self._api.is_ready, "kube-apiserver did not start", START_SECONDS, 0.2)

    def call(self, method: str, path: str, body: object = None) -> Object:
        reply: Object = json.loads(self._api.request(method, path, body))
        return reply

    def create(self, obj: Object) -> None:
        """Creates the object, then writes the status that creation drops."""
        self.call("POST", get_collection_path(obj), obj)
        if obj.get("status") and obj["kind"] != "Node":
            self.call("PATCH", get_object_path(obj) + "/status", {"status": obj["status"]})

    def store_unvalidated(self, obj: Object) -> None:
        """Stores a namespaced object unvalidated, like one that an older release let in."""
        metadata = obj["metadata"]
        key = f"/registry/{pluralize_kind(obj['kind'])}/{metadata['namespace']}/{metadata['name']}"
        self._call_etcd("put", key=key, value=json.dumps(obj))

    def delete_stored_prefix(self, prefix: str) -> None:
        """Deletes the objects whose storage keys start with `prefix`, despite their finalizers."""
        self._call_etcd("deleterange", key=prefix, range_end=prefix + "\x7f")

    def _call_etcd(self, operation: str, **fields: str) -> None:
        body = {field: base64.b64encode(text.encode()).decode() for field, text in fields.items()}
        with closing(http.client.HTTPConnection(LOOPBACK, self._etcd_port)) as etcd:
            etcd.request("POST", f"/v3/kv/{operation}", json.dumps(body))
            if (reply := etcd.getresponse()).status >= 300:
                raise ApiError(reply.status, reply.read().decode())

    def create_all(self, objects: Iterable[Object]) -> None:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self.create, objects))

    def start_scheduler(self, config: Object | None, *flags: str, qps: float = 5000,
                        burst: int = 5000) -> None:
        path = self.dir / "scheduler.json"
        path.write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            **(config or {}), "leaderElection": {"leaderElect": False},
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": qps, "burst": burst}}))
        self._scheduler = Client()
        self.spawn("kube-scheduler", f"--config={path}", f"--bind-address={LOOPBACK}",
                   f"--secure-port={self._scheduler.port}", "--authentication-skip-lookup",
                   "--authorization-always-allow-paths=/readyz,/metrics",
                   *self._scheduler_flags, *flags)
        wait_until(self._scheduler_is_ready, "kube-scheduler did not start", START_SECONDS, 0.05)

    def _scheduler_is_ready(self) -> bool:
        if self.running["kube-scheduler"].poll() is not None:
            raise RuntimeError(self.get_log_path("kube-scheduler").read_text().splitlines()[-1])
        return self._scheduler.is_ready()

    def get_scheduler_metrics(self) -> dict[str, float]:
        lines = self._scheduler.request("GET", "/metrics").splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in samples}

    def start_controllers(self, *names: str) -> None:
        self.spawn("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--secure-port=0",
                   "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=500",
                   "--controllers=" + ",".join(names))

    def kubectl(self, *args: str) -> bytes:
        completed = subprocess.run([
            self.bin / "kubectl", f"--kubeconfig={self.kubeconfig}",
            f"--cache-dir={self.dir}/cache", *args], capture_output=True)
        if completed.returncode:
            raise RuntimeError(f"kubectl {' '.join(args)}: {completed.stderr.decode().strip()}")
        return completed.stdout
