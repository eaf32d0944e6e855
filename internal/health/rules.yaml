# What conditions and phases mean. The first rule that matches counts; docs/diagnose.md has the format.

# Kinds whose controllers write no status unless they are told to. They are ready once they exist.
optionalStatus:
- (PodMonitor|ServiceMonitor|Probe|ScrapeConfig|PrometheusRule|AlertmanagerConfig).monitoring.coreos.com
- .*\.istio.io
- (AppProject|CronWorkflow).argoproj.io
- VolumeSnapshotLocation.velero.io
- (Cluster)?TriggerAuthentication.keda.sh

rules:
# Objects that someone has paused on purpose.
- {type: "(Reconciliation|Orchestration|Replica)?Paused|Suspended", status: "True", means: paused}
- {type: Ready, reason: Simulated, means: done}

# Settle's own kinds. These conditions do not affect Ready, so that they never hold up the deploy that would end them.
- {kind: MyApp.apps.settle.dev, type: AtRisk, status: "True", means: warning}
- {kind: MyApp.apps.settle.dev, type: JobsHealthy, status: "False", means: warning}

# Kubernetes' own kinds, where the general rules would be wrong.
- {kind: Job.batch, type: Complete, status: "True", means: done}
- {kind: Job.batch, type: Failed|FailureTarget, status: "True", means: stalled}
- {kind: Deployment.apps, type: Available|Progressing, reason: .*(Replica|Deployment).*, means: fine} # The replica counts give a better message.
- {kind: PodDisruptionBudget.policy, reason: InsufficientPods, means: fine}
- {kind: CustomResourceDefinition.*, type: KubernetesAPIApprovalPolicyConformant, means: fine}
- {kind: CustomResourceDefinition.*, type: NonStructuralSchema, status: "True", means: failed}
- {kind: HorizontalPodAutoscaler.*, type: AbleToScale|ScalingActive, status: "False", reason: Failed.*|Invalid.*|Ambiguous.*, means: failed}
- {kind: HorizontalPodAutoscaler.*, means: fine}
- {kind: (FlowSchema|PriorityLevelConfiguration).*, type: Dangling, status: "True", means: failed}
- {kind: PersistentVolumeClaim, type: Unused|InUse, means: fine}
- {kind: Node, type: Ready, status: Unknown, means: unknown}
- {kind: (CertificateSigning|PodCertificate)Request.certificates.k8s.io, type: Denied|Failed, status: "True", means: stalled}

# Node problem detectors, the clouds' among them: a condition is true while the problem lasts.
- kind: Node
  type: &nodeProblem (.*Event|Terminate|Reboot|Redeploy|Preempt|Freeze)Scheduled|.*(Fatal|Shutdown|NeedsRestart|BadBlock)
  status: "True"
  means: failed
- {kind: Node, type: *nodeProblem, means: fine}

# Widely used operators, where the general rules would be wrong or silent.
# Argo CD and Argo Rollouts
- {kind: Application.argoproj.io, phase: Progressing|Missing|OutOfSync, means: progressing}
- {kind: Application.argoproj.io, phase: Unknown, means: unknown}
- {kind: (Application|Rollout).argoproj.io, phase: Suspended|Paused, means: paused}
- {kind: Rollout.argoproj.io, phase: Progressing, means: progressing}
- {kind: Rollout.argoproj.io, type: Healthy, status: "False", means: progressing}
- {kind: (AnalysisRun|Experiment|Workflow).argoproj.io, phase: Running, means: running}
- {kind: (AnalysisRun|Experiment).argoproj.io, phase: Inconclusive, means: unknown}
# cert-manager
- {kind: CertificateRequest.cert-manager.io, type: Denied|InvalidRequest, status: "True", means: stalled}
- {kind: CertificateRequest.cert-manager.io, type: Ready, status: "False", reason: Failed|Denied, means: stalled}
- {kind: .*acme.cert-manager.io, phase: expired, means: failed}
- {kind: .*acme.cert-manager.io, phase: processing|ready, means: progressing}
# CloudNativePG
- {kind: &cnpg Cluster.postgresql.cnpg.io, type: cnpg.io/hibernation, status: "True", means: paused}
- {kind: *cnpg, type: LastBackupSucceeded, reason: BackupStarted, means: fine}
- {kind: *cnpg, type: Ready, reason: ClusterIsNotReady, means: progressing} # The phase gives a better message.
- {kind: *cnpg, type: ConsistentSystemID, status: "False", reason: NotFound, means: progressing}
- {kind: *cnpg, type: ConsistentSystemID, status: "False", means: failed}
- {kind: *cnpg, phase: Cluster in healthy state, means: fine}
- {kind: *cnpg, phase: ".*(cannot|unable|unrecoverable|invalid|failing).*", means: failed}
- {kind: *cnpg, phase: ".+ .+", means: progressing}
- {kind: Backup.postgresql.cnpg.io, phase: started|running|finalizing, means: running}
# Cluster API
- {kind: &capi .*cluster.x-k8s.io, type: RollingOut|ScalingUp|ScalingDown|Remediating|Updating, status: "True", means: progressing}
- {kind: *capi, type: .*UpToDate|OwnerRemediated|ExternallyRemediated, status: "False", means: progressing}
- {kind: *capi, type: RemoteConnectionProbe|RemediationAllowed, status: "False", means: failed}
# Crossplane, whose kinds are in any group
- {reason: UnpackingPackage|AwaitingActivation, status: False|Unknown, means: progressing}
- {reason: InactiveManagedResource, means: fine}
- {reason: WatchCircuitOpen|MissingCapabilities, status: "False", means: failed}
- {type: Succeeded, reason: PipelineRunning, means: running}
# Elastic Cloud on Kubernetes
- {kind: &eck .*k8s.elastic.co, type: ReconciliationComplete|RunningDesiredVersion, status: "False", means: progressing}
- {kind: *eck, phase: ApplyingChanges|MigratingData, means: progressing}
- {kind: *eck, phase: Stalled, means: failed}
# Flux
- {kind: .*fluxcd.io, type: Ready, reason: DependencyNotReady, means: progressing}
# Karpenter
- {kind: NodeClaim.karpenter.sh, type: Launched|ConsistentStateFound, status: "False", means: failed}
# Knative
- {kind: .*knative.dev, type: Ready, status: Unknown, means: progressing}
# KubeVirt
- {kind: &vm VirtualMachine.kubevirt.io, phase: Stopped, means: paused}
- {kind: *vm, phase: Err.*|.*BackOff, means: failed}
- {kind: *vm, type: Ready, status: "False", means: progressing} # The printable status gives a better message.
- {kind: *vm, type: ManualRecoveryRequired, status: "True", means: failed}
- {kind: *vm, type: RestartRequired, status: "True", means: progressing}
# Longhorn
- {kind: &longhorn .*longhorn.io, type: Schedulable, reason: KubernetesNodeCordoned, means: fine}
- {kind: *longhorn, type: Schedulable|RequiredPackages|MountPropagation|Multipathd|KernelModulesLoaded|InstanceCreation, status: "False", means: failed}
- {kind: *longhorn, type: TooManySnapshots|FilesystemReadOnly|BackingImageIncompatible, status: "True", means: failed}
- {kind: *longhorn, type: WaitForBackingImage|Restore, status: "True", means: progressing}
- {kind: *longhorn, phase: faulted, means: failed}
# Prometheus operator
- {kind: .*monitoring.coreos.com, status: Degraded, means: failed}
# RabbitMQ
- {kind: RabbitmqCluster.rabbitmq.com, type: AllReplicasReady, status: "False", means: progressing}
# Rook
- {kind: &rook .*ceph.rook.io, phase: HEALTH_ERR, means: failed}
- {kind: *rook, phase: Progressing|Connecting, means: progressing}
# Strimzi
- {kind: .*strimzi.io, type: NotReady, status: "True", reason: Creating, means: progressing}
# Tekton
- {kind: &tekton .*Run.tekton.dev, type: Succeeded, status: Unknown, reason: Running|Started, means: running}
- {kind: *tekton, type: Succeeded, status: "False", means: stalled}
# Velero
- {kind: &velero .*(Backup|Restore).velero.io, phase: Failed|PartiallyFailed|FailedValidation, means: stalled}
- {kind: *velero, phase: InProgress|WaitingForPluginOperations|Finalizing, means: running}
- {kind: .*velero.io, phase: New|Queued|ReadyToStart|Accepted|Prepared, means: progressing}
- {kind: .*velero.io, phase: Unavailable, means: failed}

# Words that operators share.
- {type: Stalled|.*Terminal, status: "True", means: stalled}
- {reason: ProgressDeadlineExceeded, status: "False", means: stalled}
- {type: .*(Warning|Deprecat).*, means: fine}
- {type: &summary Ready|Available|Healthy|Succeeded|Synced, status: "False", reason: ".*(Hibernat|Suspended|Paused).*|Stopped", means: paused}
- {type: *summary, status: "False", reason: &idle ".*(Completed|ScaledToZero|Hibernat|Suspended|Paused).*|Stopped", means: fine}
- type: *summary
  status: "False"
  reason: &failure .*(Fail|Error|Err([A-Z]|$)|Invalid|Denied|Forbidden|Unauthori[sz]ed|Refused|Rejected|Timed?[Oo]ut|Exceeded|Crash|Aborted|Back[Oo]ff|Unreachable|Unhealthy|Degraded|NotFound|Exception).*
  means: failed
- {severity: Info, status: False|Unknown, type: *summary, means: progressing}
- {severity: Info, means: fine}
- {type: No(Error|Fail|Conflict|Problem|Issue).*, status: "False", means: failed}
- {type: No(Error|Fail|Conflict|Problem|Issue).*|(On|Allow|Ignore)(Fail|Error).*, means: fine}

# Trouble when true.
- type: &negative
    ".*(Fail|Error|Degraded|Stalled|Pressure|Unavailable|Unhealthy|Unreachable|Unschedulable|Unsatisfi|Unsupported|Unresolv|\
    Invalid|Not(Ready|Found|Available|Healthy|Synced)|Problem|Deadlock|Corrupt|Conflict|Mismatch|Missing|Denied|Rejected|Refused|\
    Expired|Exceeded|Exhausted|Broken|Blocked|Stuck|Aborted|Orphan|Disconnected|Offline|OutOf|Recoverable|Misconfigur|Violat|Timed?[Oo]ut).*|\
    Frequent.*|Readonly.*|Fallback"
  status: "True"
  means: failed
- {type: *negative, means: fine}

# Work in progress when true.
- {type: Reconciling|Issuing, status: "True", means: progressing}
- type: &activity
    ".*(Progressing|InProgress|Pending|Reconciling|Creating|Updating|Upgrading|Deploying|Installing|Initiali[sz]ing|Provisioning|\
    Scaling(Up|Down)?|Rolling(Out|Update)?|Remediating|Resizing|Restarting|Restoring|Migrating|Deleting|Terminating)"
  status: "False"
  reason: *failure
  means: failed
- {type: Partially.*, status: "True", unless: Ready, means: failed}
- {type: *activity, status: "True", reason: .*(Available|Complete|Succe|Ready|Finished|Done).*, means: fine}
- {type: *activity, status: "True", unless: &good ".*(Ready|Available|Healthy|Succeeded|Successful|Complete|Completed)", means: progressing}
- {type: *activity, means: fine}

# Trouble when false.
- {type: Complete|Completed|Finished, status: "True", reason: .*Failed, means: failed}
- {status: "True", means: fine}
- {type: *summary, status: "False", reason: &working ".*(Progress|Pending|Wait|Creating|Updating|Upgrading|Deploying|Installing|Initiali[sz]|Provisioning|Reconciling|Starting|Scaling|Rolling|Issuing|Deleting).*", means: progressing}
- {type: *summary, status: "False", unless: Reconciling|Issuing, means: failed}
- {type: *summary, status: "False", means: progressing}
- {type: *summary, reason: *working, means: progressing}
- {type: *summary, means: unknown}
- {status: "False", reason: *failure, means: failed}
- {reason: ".*(Disabled|Not(Applicable|Required|Needed|Configured|Enabled|Requested|Supported|Used)|Unmanaged|Skipped).*", means: fine}
- {reason: *idle, means: fine}
- {type: Complete|Completed|Running, status: "False", unless: *good, means: progressing}
- {type: .+Available, status: "False", unless: Ready, means: failed} # On a ready object, it is about an option that is not in use.
- {type: .+Available, status: "False", means: fine}
- type: &positive
    ".*(Ready|Available|Healthy|Succeeded|Succeeding|Success|Successful|Synced|Synchroni[sz]ed|Valid|Validated|Verified|Accepted|Admitted|\
    Programmed|Resolved|ResolvedRefs|Established|Reconciled|Installed|Deployed|Released|Applied|Bound|Scheduled|Initiali[sz]ed|\
    Provisioned|Configured|Created|Generated|Registered|Connected|Reachable|Approved|Compliant|UpToDate|Satisfied|Promoted|Adopted|Online)"
  status: "False"
  reason: *working
  means: progressing
- {type: *positive, status: "False", means: failed}
- {status: "False", severity: Error|Warning, means: failed}
- {type: *positive, status: Unknown, unless: *good, means: progressing}

# Fields of the status that are called phase, state, status or health.
- {phase: ".*(Fail(ed|ure|ing)|Error|Degraded|Unhealthy|Invalid|Unrecoverable|CrashLoop).*|NonCompliant|Lost|Red|Rejected|Denied|Aborted|Broken", means: failed}
- {phase: "Pending|Progressing|InProgress|Creating|Provisioning|Initiali[sz]ing|Updating|Upgrading|Deploying|Installing|Reconciling|Starting|NotReady", unless: *good, means: progressing}
- {phase: Paused|Suspended, unless: *good, means: paused}
- phase:
    "Ready|Running|Active|Available|Bound|Healthy|Green|OK|Succeeded|Success|Successful|Complete|Completed|Done|Finished|Processed|\
    Deployed|Installed|Applied|Created|Initiali[sz]ed|Provisioned|Reconciled|Synced|Established|Connected|Enabled|Online|Valid"
  means: fine
