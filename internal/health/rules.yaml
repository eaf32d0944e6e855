# What conditions and phases mean. The first rule that matches counts; docs/diagnose.md has the format.
rules:
# On purpose.
- {type: Paused|Suspended, status: "True", means: paused}
- {type: Ready, reason: Simulated, means: done}

# Kubernetes' own kinds, where the general rules would be wrong.
- {kind: Job.batch, type: Complete, status: "True", means: done}
- {kind: Job.batch, type: Failed|FailureTarget, status: "True", means: stalled}
- {kind: Deployment.apps, type: Available|Progressing, reason: .*(Replica|Deployment).*, means: fine} # the counts say more
- {kind: PodDisruptionBudget.policy, reason: InsufficientPods, means: fine}
- {kind: CustomResourceDefinition.*, type: KubernetesAPIApprovalPolicyConformant, means: fine}
- {kind: CustomResourceDefinition.*, type: NonStructuralSchema, status: "True", means: failed}
- {kind: HorizontalPodAutoscaler.*, type: AbleToScale|ScalingActive, status: "False", reason: Failed.*|Invalid.*|Ambiguous.*, means: failed}
- {kind: HorizontalPodAutoscaler.*, means: fine}
- {kind: (FlowSchema|PriorityLevelConfiguration).*, type: Dangling, status: "True", means: failed}
- {kind: PersistentVolumeClaim, type: Unused|InUse, means: fine}
- {kind: Node, type: Ready, status: Unknown, means: unknown}

# Words that operators share.
- {type: Stalled|.*Terminal, status: "True", means: stalled}
- {reason: ProgressDeadlineExceeded, status: "False", means: stalled}
- {type: .*(Warning|Deprecat).*, means: fine}
- {type: &summary Ready|Available|Healthy|Succeeded|Synced, status: "False", reason: &idle ".*(Completed|ScaledToZero|Hibernat|Suspended|Paused).*|Stopped", means: fine}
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

# Work in hand when true.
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
- {type: *summary, status: "False", unless: Reconciling, means: failed}
- {type: *summary, status: "False", means: progressing}
- {type: *summary, reason: *working, means: progressing}
- {type: *summary, means: unknown}
- {status: "False", reason: *failure, means: failed}
- {reason: ".*(Disabled|Not(Applicable|Required|Needed|Configured|Enabled|Requested|Supported|Used)|Unmanaged|Skipped).*", means: fine}
- {reason: *idle, means: fine}
- {type: Complete|Completed|Running, status: "False", unless: *good, means: progressing}
- {type: .+Available, status: "False", unless: Ready, means: failed} # else it tells of an option that is not in use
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
