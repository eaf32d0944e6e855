package health

import (
	"fmt"
	"strings"
	"testing"
)

// Each line is a kind, its state, and its status: TYPE=STATUS or TYPE=STATUS/REASON for a condition, and then any other fields.
const operatorStates = `
Node                                ready       Ready=True VMEventScheduled=False/NoVMEventScheduled
Node                                failed      Ready=True VMEventScheduled=True
Node                                failed      Ready=True XfsShutdown=True
Node                                failed      Ready=True CperHardwareErrorFatal=True
Node                                failed      Ready=True KubeletNeedsRestart=True
Application.argoproj.io             ready       health: {status: Healthy}, sync: {status: Synced}
Application.argoproj.io             progressing health: {status: Progressing}, sync: {status: Synced}
Application.argoproj.io             progressing health: {status: Healthy}, sync: {status: OutOfSync}
ApplicationSet.argoproj.io          failed      ErrorOccurred=True
Rollout.argoproj.io                 progressing Available=True Healthy=False/RolloutHealthy phase: Progressing
Rollout.argoproj.io                 failed      Available=True phase: Degraded
AnalysisRun.argoproj.io             running     phase: Running
Certificate.cert-manager.io         progressing Ready=False/DoesNotExist Issuing=True/DoesNotExist
Certificate.cert-manager.io         failed      Ready=False/DoesNotExist Issuing=False/Failed
Order.acme.cert-manager.io          progressing state: processing
Cluster.postgresql.cnpg.io          ready       Ready=True LastBackupSucceeded=False/BackupStarted phase: Cluster in healthy state
Cluster.postgresql.cnpg.io          failed      Ready=True ConsistentSystemID=False
Cluster.postgresql.cnpg.io          progressing Ready=False/ClusterIsNotReady phase: Setting up primary
Cluster.postgresql.cnpg.io          failed      Ready=False/ClusterIsNotReady phase: Unable to create required cluster objects
Cluster.postgresql.cnpg.io          paused      Ready=False cnpg.io/hibernation=True
Cluster.cluster.x-k8s.io            progressing Available=True RollingOut=True WorkerMachinesUpToDate=False
MachineHealthCheck.cluster.x-k8s.io failed      RemediationAllowed=False
Provider.pkg.crossplane.io          progressing Installed=False/UnpackingPackage
Bucket.example.com                  failed      Ready=True Responsive=False/WatchCircuitOpen
Bucket.example.com                  paused      Ready=True Synced=False/ReconcilePaused
Elasticsearch.elasticsearch.k8s.elastic.co progressing health: green, phase: ApplyingChanges
Elasticsearch.elasticsearch.k8s.elastic.co ready       ResourcesAwareManagement=False health: yellow, phase: Ready
ExternalSecret.external-secrets.io  failed      Ready=False/SecretSyncedError
HelmRelease.helm.toolkit.fluxcd.io  progressing Ready=False/DependencyNotReady
NodeClaim.karpenter.sh              failed      Ready=True ConsistentStateFound=False
ScaledObject.keda.sh                ready       Ready=True Active=False Fallback=False Paused=False
ScaledObject.keda.sh                failed      Ready=True Fallback=True
Service.serving.knative.dev         progressing Ready=Unknown
VirtualMachine.kubevirt.io          paused      Ready=False printableStatus: Stopped
VirtualMachine.kubevirt.io          progressing Ready=False printableStatus: Starting
VirtualMachine.kubevirt.io          failed      Ready=False printableStatus: ImagePullBackOff
Node.longhorn.io                    failed      Ready=True Schedulable=False
Node.longhorn.io                    ready       Ready=True Schedulable=False/KubernetesNodeCordoned
Volume.longhorn.io                  failed      TooManySnapshots=True
Volume.longhorn.io                  failed      state: attached, robustness: degraded
Prometheus.monitoring.coreos.com    failed      Available=Degraded
RabbitmqCluster.rabbitmq.com        progressing ClusterAvailable=True AllReplicasReady=False
RabbitmqCluster.rabbitmq.com        failed      ReconcileSuccess=False
CephCluster.ceph.rook.io            failed      Ready=True phase: Ready, ceph: {health: HEALTH_ERR}
Kafka.kafka.strimzi.io              progressing NotReady=True/Creating
Kafka.kafka.strimzi.io              paused      ReconciliationPaused=True
PipelineRun.tekton.dev              running     Succeeded=Unknown/Running
PipelineRun.tekton.dev              failed      Succeeded=False/Cancelled
Backup.velero.io                    running     phase: Finalizing
BackupStorageLocation.velero.io     failed      phase: Unavailable
postgresql.acid.zalan.do            failed      PostgresClusterStatus: SyncFailed
`

func TestWidelyUsedOperators(t *testing.T) {
	j := judge(t)
	for line := range strings.Lines(strings.TrimSpace(operatorStates)) {
		words := strings.Fields(line)
		kind, group, _ := strings.Cut(words[0], ".")
		var conditions, fields string
		for _, word := range words[2:] {
			if conditionType, value, ok := strings.Cut(word, "="); ok {
				status, reason, _ := strings.Cut(value, "/")
				conditions += fmt.Sprintf("{type: %q, status: %q, reason: %q}, ", conditionType, status, reason)
			} else {
				fields += " " + word
			}
		}
		u := object(t, fmt.Sprintf("apiVersion: %s, kind: %s, status: {conditions: [%s], %s}", strings.TrimPrefix(group+"/v1", "/"), kind, conditions, fields))
		if got := j.Assess(u); got.State != State(words[1]) {
			t.Errorf("%s: got %+v", strings.Join(words, " "), got)
		}
	}
}
