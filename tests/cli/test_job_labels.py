"""The labels of Jobs' pods are the same whether or not the input selects on them."""
import json

from support import ProgramTest, make_scenario, node

CRON_JOB = """---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: NAME}, spec: {schedule: '*/2 * * * *',
  jobTemplate: {spec: {completions: 6, parallelism: 3, completionMode: MODE, template: {
    metadata: {annotations: {schedsim/duration: 50s}},
    spec: {restartPolicy: Never, containers: [{name: c, image: app, resources: {
      requests: {cpu: 1}}}]}}}}}}
"""
JOBS = "".join(CRON_JOB.replace("NAME", name).replace("MODE", mode) for name, mode in (
    ("a", "NonIndexed"), ("b", "NonIndexed"), ("c", "Indexed")))
UNUSED_SELECTOR = """---
{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {selector: {job-name: other}}}
"""
# Opportunistic batching needs a profile without default spread constraints.
BATCHING = make_scenario("settings: {kubernetesVersion: '1.35'}") + """---
{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [
  {pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List}}]}]}
"""
AUTOSCALING = make_scenario("autoscaler: {}, nodePools: [{name: extra, max: 5,"
                            " template: {status: {allocatable: {cpu: 2}}}}]")


class JobLabels(ProgramTest):
    def get_pod_rows(self, text):
        self.write("in.yaml", text)
        self.simulate("in.yaml", "--until", "20m")
        return self.rows("SELECT name, labels, node, scheduled_at FROM pods ORDER BY id")

    def test_a_selector_that_matches_no_pod_changes_no_row(self):
        nodes = "".join(node(f"n{index}", str(4 + index)) for index in range(8))
        for cluster in (nodes, nodes + BATCHING, node("n1", "1") + AUTOSCALING):
            self.assertEqual(self.get_pod_rows(cluster + JOBS),
                             self.get_pod_rows(cluster + JOBS + UNUSED_SELECTOR))

    def test_a_pod_has_the_name_of_its_job_and_its_index(self):
        name, text = self.get_pod_rows(node("n1", "16") + JOBS)[-1][:2]
        labels = json.loads(text)
        index = labels["batch.kubernetes.io/job-completion-index"]
        self.assertRegex(name, f"^{labels['job-name']}-{index}-")
        self.assertRegex(labels["controller-uid"], "^[4-9b-f]{10}$")
