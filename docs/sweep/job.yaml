# Runs a sweep as an Indexed Job. Give it an image that has schedsim and a ReadWriteMany claim that
# holds the inputs. When it is complete: schedsim merge sweep.*.shard -o sweep.db
apiVersion: batch/v1
kind: Job
metadata: {name: schedsim-sweep}
spec:
  completionMode: Indexed
  completions: 8 # the number of shards, as in --shard below
  parallelism: 8
  backoffLimitPerIndex: 2 # a shard that is tried again resumes
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: sweep
        image: registry.example.com/schedsim:0.2.0
        workingDir: /work
        command: [schedsim]
        args:
        - sweep
        - scenarios/packing.yaml
        - --config=default
        - --config=scenarios/configs/binpack.yaml
        - --seeds=20
        - --jobs=2
        - --shard=$(INDEX)/8
        - --output=sweep.$(INDEX).shard
        env:
        - name: INDEX
          valueFrom:
            fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
        resources:
          requests: {cpu: 2, memory: 1Gi}
        volumeMounts:
        - {name: work, mountPath: /work}
      volumes:
      - name: work
        persistentVolumeClaim: {claimName: schedsim-work}
