# An item of a dump. dumps.py fills in the fields.
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      checksum/config: sha256-%(digest)s
      prometheus.io/port: "9090"
      prometheus.io/scrape: "true"
    creationTimestamp: "%(time)s"
    generateName: app-%(app)s-h%(hash)s-
    generation: 1
    labels:
      app: app-%(app)s
      app.kubernetes.io/managed-by: Helm
      pod-template-hash: h%(hash)s
    name: app-%(app)s-h%(hash)s-%(number)s
    namespace: team-%(team)s
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: app-%(app)s-h%(hash)s
      uid: a%(owner)s
    resourceVersion: "%(number)s"
    uid: b%(uid)s
  spec:
    containers:
    - env:
      - name: LOG_LEVEL
        value: info
      - name: POD_NAME
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.name
      image: registry.example/app-%(app)s:1.4.2
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 3
        httpGet:
          path: /healthz
          port: http
          scheme: HTTP
        initialDelaySeconds: 15
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      name: main
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: http
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          memory: 1Gi
        requests:
          cpu: "%(cpu)sm"
          memory: "%(memory)sMi"
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-%(number)s
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: "%(node)s"
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-%(number)s
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "%(time)s"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "%(time)s"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "%(time)s"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "%(time)s"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "%(time)s"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://%(container)s
      image: registry.example/app-%(app)s:1.4.2
      imageID: registry.example/app-%(app)s@sha256:%(digest)s
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "%(time)s"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-%(number)s
        readOnly: true
        recursiveReadOnly: Disabled
    phase: Running
    podIP: 10.%(ip)s
    podIPs:
    - ip: 10.%(ip)s
    qosClass: Burstable
    startTime: "%(time)s"
