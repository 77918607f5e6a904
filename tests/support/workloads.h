/* Workloads and storage objects for tests that use fixture.h. Each workload selects its pods by
 * `app: <name>`; `pod` is a TEMPLATE, and `spec` is additional fields or "". */
#pragma once

#include "tests/support/fixture.h"

#define TEMPLATE_WITH(app, meta, requests, spec)                                                   \
    "template: {metadata: {labels: {app: " app "}, " meta "}, " POD_SPEC(requests, spec) "}"
#define TEMPLATE(app, requests, spec) TEMPLATE_WITH(app, "", requests, spec)

#define WORKLOAD_WITH(kind, name, meta, pod, spec)                                                 \
    DOCUMENT("apps/v1", kind, name, meta,                                                          \
             "spec: {selector: {matchLabels: {app: " name "}}, " pod ", " spec "}")
#define WORKLOAD(kind, name, requests, spec)                                                       \
    WORKLOAD_WITH(kind, name, "", TEMPLATE(name, requests, ""), spec)

/* Each pod requests one cpu; `meta` is the template's. */
#define JOB_SPEC(name, meta, spec)                                                                 \
    "spec: {" TEMPLATE_WITH(name, meta, "cpu: 1", "restartPolicy: Never") ", " spec "}"
#define JOB(name, meta, spec) DOCUMENT("batch/v1", "Job", name, "", JOB_SPEC(name, meta, spec))
#define CRON_JOB(name, meta, spec)                                                                 \
    DOCUMENT("batch/v1", "CronJob", name, "",                                                      \
             "spec: {jobTemplate: {" JOB_SPEC(name, meta, "") "}, " spec "}")

/* An event that gives the workload a new template. */
#define RELEASE(time, target, version)                                                             \
    "{at: " time ", patch: " target                                                                \
    ", merge: {spec: {template: {metadata: {labels: {version: " version "}}}}}}, "

/* For `meta`: an object from a cluster, and its controller. */
#define DUMPED "uid: u, "
#define OWNED_BY(kind, name)                                                                       \
    "ownerReferences: [{kind: " kind ", name: " name ", controller: true}], "

#define STORAGE(kind, name, body) DOCUMENT("storage.k8s.io/v1", kind, name, "", body)
#define WAITING_CLASS(name, body)                                                                  \
    STORAGE("StorageClass", name,                                                                  \
            "provisioner: disk.test, volumeBindingMode: WaitForFirstConsumer, " body)
#define CLAIM_SPEC(mode, size, spec)                                                               \
    "spec: {accessModes: [" mode "], resources: {requests: {storage: " size "}}, " spec "}"
#define CLAIM(name, class, size)                                                                   \
    DOCUMENT("v1", "PersistentVolumeClaim", name, "",                                              \
             CLAIM_SPEC("ReadWriteOnce", size, "storageClassName: " class))
#define CLAIM_TEMPLATE(name, class)                                                                \
    "volumeClaimTemplates: [{metadata: {name: " name                                               \
    "}, " CLAIM_SPEC("ReadWriteOnce", "1Gi", "storageClassName: " class) "}], "

/* For a pod's `spec`. */
#define MOUNTS(claim) "volumes: [{name: v, persistentVolumeClaim: {claimName: " claim "}}], "
