package redisfailover

import (
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

const conditionAtRisk = "AtRisk"

// safeDownAfter is the least down-after-milliseconds with which Sentinel replaces a master that has become its own replica.
// It gives that master up within 30 seconds more than the setting, and promotes no replica that has been cut off for ten times the setting.
const safeDownAfter = 4000

// risk is a way in which a group that works falls short of a guarantee.
type risk struct{ reason, message string }

// risks returns those that come from the versions of the servers, and from how the Sentinels log in.
func (s *session) risks() (risks []risk) {
	var redis []*resp.Redis
	var sentinels []*resp.Sentinel
	for _, server := range s.servers {
		if server.err == nil && server.redis != nil {
			redis = append(redis, server.redis)
		} else if server.err == nil {
			sentinels = append(sentinels, server.sentinel)
		}
	}
	if slices.ContainsFunc(redis, func(r *resp.Redis) bool { return !r.CanPause }) {
		risks = append(risks, risk{"OldRedis", "Redis before 6.2 cannot pause writes, so if the operator stops during a planned failover, " +
			"writes can be refused until it is back, and those of scripts can be lost: use a later spec.redis.image"})
	}
	password, isAlias := s.sentinelPassword()
	if len(sentinels) == 0 || len(redis) == 0 {
		return risks
	}
	if password != "" && slices.ContainsFunc(sentinels, func(s *resp.Sentinel) bool { return !s.HidesPassword }) {
		risks = append(risks, risk{"OldSentinel", "Sentinel before 6.2.8 writes its password for Redis to its log: use a later spec.sentinel.image"})
	}
	if strings.ContainsFunc(password, func(r rune) bool { return r == '"' || r == '\'' || r == ' ' || unicode.IsControl(r) }) {
		risks = append(risks, risk{"UnsafePassword", "a Sentinel that restarts cannot read back a password with a quote or white space, " +
			"and logs it: choose another password"})
	}
	// A Redis that has restarted does not know the alias, so Sentinel counts it as down at once.
	if downAfter(s.group) < safeDownAfter && !isAlias && len(s.state.Nodes) > 1 {
		risks = append(risks, risk{"ShortDownAfter", "while the operator is down, Sentinel would not replace a master that restarts: " +
			"set down-after-milliseconds to 4000 or more in spec.sentinel.customConfig"})
	}
	return risks
}

func downAfter(g *render.Group) int { return g.SentinelConfig.Int(0, "down-after-milliseconds") }

// recordRisks sets the condition if there are any, with the reason of the first.
func recordRisks(pass *settle.Pass, g *render.Group, observed []risk) {
	reason, messages := "UnsafeSetting", slices.Clone(g.Risks)
	for _, r := range observed {
		if len(messages) == 0 {
			reason = r.reason
		}
		messages = append(messages, r.message)
	}
	if len(messages) > 0 {
		pass.SetCondition(conditionAtRisk, metav1.ConditionTrue, reason, strings.Join(messages, "; "))
	}
}
