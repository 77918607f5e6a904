"""Runs Kueue against a control plane. Its only listener, the webhook server, is on loopback."""
from __future__ import annotations

import base64
import json
import subprocess
from contextlib import suppress
from pathlib import Path

import yaml

from control_plane import LOOPBACK, ApiError, ControlPlane, Object, find_free_port, wait_until
from kueue.cases import GROUP, QUEUE_LABEL
from manifests import get_name, make_manifest

API_ROOT = f"/apis/{GROUP}/v1beta2"
NAMESPACE = "kueue-system"
CONVERTED_KINDS = ("ClusterQueue", "Cohort", "LocalQueue", "Workload", "MultiKueueCluster")
WEBHOOKS = {"mjob", "mpod", "mclusterqueue", "mresourceflavor", "mworkload", "vclusterqueue",
            "vcohort", "vresourceflavor"}


def read_manifests(path: Path) -> list[Object]:
    return list(yaml.load_all(path.read_text(), yaml.CSafeLoader))


class Installation:
    """`components` is the directory config/components of Kueue's source."""

    def __init__(self, plane: ControlPlane, executable: Path, components: Path) -> None:
        self._plane, self._executable = plane, executable
        self._port = find_free_port()
        self._certificate = self._create_certificate()
        for path in sorted(components.glob("crd/bases/*.yaml")):
            self._create_definition(*read_manifests(path))
        for configuration in read_manifests(components / "webhook/manifests.yaml"):
            self._create_webhooks(configuration)

    def _create_certificate(self) -> str:
        """Kueue keeps a valid certificate, and its own would not name the loopback address."""
        key, certificate = self._plane.dir / "tls.key", self._plane.dir / "tls.crt"
        for arguments in (
                ["genrsa", "-traditional", "-out", str(key), "2048"],
                ["req", "-x509", "-key", str(key), "-out", str(certificate), "-days", "3650",
                 "-subj", "/CN=kueue", "-addext",
                 f"subjectAltName=IP:{LOOPBACK},DNS:kueue-ca,"
                 f"DNS:kueue-webhook-service.{NAMESPACE}.svc"]):
            subprocess.run(["openssl", *arguments], check=True, capture_output=True)
        data = {f"{role}{path.suffix}": base64.b64encode(path.read_bytes()).decode()
                for role in ("ca", "tls") for path in (key, certificate)}
        self._plane.create(make_manifest("Namespace", NAMESPACE))
        self._plane.create(make_manifest("Secret", "kueue-webhook-server-cert", NAMESPACE,
                                         data=data))
        return data["ca.crt"]

    def _make_client_config(self, path: str) -> Object:
        return {"url": f"https://{LOOPBACK}:{self._port}{path}", "caBundle": self._certificate}

    def _create_definition(self, definition: Object) -> None:
        """To save CPU, stores the version that Kueue reads, and does not validate pod templates."""
        spec = definition["spec"]
        for version in spec["versions"]:
            if len(spec["versions"]) > 1:
                version["storage"] = version["name"] == "v1beta2"
            if spec["names"]["kind"] == "Workload":
                fields = version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
                fields["podSets"]["items"]["properties"]["template"] = {
                    "type": "object", "x-kubernetes-preserve-unknown-fields": True}
        if spec["names"]["kind"] in CONVERTED_KINDS:
            spec["conversion"] = {"strategy": "Webhook", "webhook": {
                "clientConfig": self._make_client_config("/convert"),
                "conversionReviewVersions": ["v1"]}}
        self._plane.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                         definition)

    def _create_webhooks(self, configuration: Object) -> None:
        configuration["metadata"]["name"] = f"kueue-{get_name(configuration)}"
        configuration["webhooks"] = [webhook for webhook in configuration["webhooks"]
                                     if webhook["name"].partition(".")[0] in WEBHOOKS]
        for webhook in configuration["webhooks"]:
            webhook["clientConfig"] = self._make_client_config(
                webhook["clientConfig"]["service"]["path"])
            if webhook["name"].startswith("mpod"):
                webhook["objectSelector"] = {
                    "matchExpressions": [{"key": QUEUE_LABEL, "operator": "Exists"}]}
        self._plane.call("POST", f"/apis/{configuration['apiVersion']}/"
                         f"{configuration['kind'].lower()}s", configuration)

    def start_manager(self, configuration: Object) -> None:
        self._plane.stop("kueue")
        path = self._plane.dir / "kueue.json"
        path.write_text(json.dumps(configuration | {
            "namespace": NAMESPACE,
            "webhook": {"host": LOOPBACK, "port": self._port, "certDir": str(self._plane.dir)},
            "metrics": {"bindAddress": "0"}, "health": {"healthProbeBindAddress": "0"},
            "featureGates": {"VisibilityOnDemand": False, "MultiKueue": False},
            "leaderElection": {"leaderElect": False}, "clientConnection": {"qps": -1}}))
        with self._plane.get_log_path("kueue").open("wb") as log:
            self._plane.running["kueue"] = subprocess.Popen(
                [self._executable, f"--config={path}", f"--kubeconfig={self._plane.kubeconfig}",
                 "--zap-log-level=2"], stdout=log, stderr=log)
        wait_until(self._is_ready, "Kueue did not start", 180, 0.5)

    def _is_ready(self) -> bool:
        if self._plane.running["kueue"].poll() is not None:
            raise RuntimeError(self._plane.get_log_path("kueue").read_text().splitlines()[-1])
        with suppress(ApiError):
            return bool(self._plane.call("POST", f"{API_ROOT}/resourceflavors?dryRun=All", {
                "apiVersion": f"{GROUP}/v1beta2", "kind": "ResourceFlavor",
                "metadata": {"name": "probe"}}))
        return False
