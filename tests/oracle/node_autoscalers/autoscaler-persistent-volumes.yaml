apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: general
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: orders}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: orders}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [b]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  resources:
    requests: {storage: 1Gi}
  volumeName: orders
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  replicas: 5
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: orders
        resources:
          requests: {cpu: 1700m, memory: 2Gi}
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: orders}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: search}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: search}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [c]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: search}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  resources:
    requests: {storage: 1Gi}
  volumeName: search
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search}
spec:
  replicas: 2
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: search
        resources:
          requests: {cpu: 1700m, memory: 2Gi}
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: search}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: archive}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: archive}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [d]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: archive}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ''
  resources:
    requests: {storage: 1Gi}
  volumeName: archive
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: archive}
spec:
  replicas: 1
  selector:
    matchLabels: {app: archive}
  template:
    metadata:
      labels: {app: archive}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: archive
        resources:
          requests: {cpu: 1700m, memory: 2Gi}
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: archive}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 8
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: web
        resources:
          requests: {cpu: 500m, memory: 1Gi}
