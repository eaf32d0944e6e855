package render

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// Config is a list of settings, of which a later one wins.
type Config []Line

// Int returns the number that the last line with one of these names gives, or else fallback.
func (c Config) Int(fallback int, names ...string) int {
	for _, line := range c {
		if n, err := strconv.Atoi(line.Value()); err == nil && slices.Contains(names, line.Name) {
			fallback = n
		}
	}
	return fallback
}

// Text returns the value of the last line with this name, or else fallback.
func (c Config) Text(fallback, name string) string {
	for _, line := range c {
		if line.Name == name {
			fallback = line.Value()
		}
	}
	return fallback
}

// Settings that the operator changes as it works, each under its old and its new name.
var (
	Priority    = []string{"slave-priority", "replica-priority"}
	MinReplicas = []string{"min-slaves-to-write", "min-replicas-to-write"}
	MaxLag      = []string{"min-slaves-max-lag", "min-replicas-max-lag"}
)

// reserved maps the settings that would take control from the operator to the advice
// for each. The CRD refuses the commonest, but cannot see through quotes.
var reserved = func() map[string]string {
	advice := map[string]string{}
	for fix, names := range map[string]string{
		"use spec.redis.port":                 "port",
		"use spec.redis.storage":              "dir",
		"use spec.bootstrapNode":              "replicaof slaveof primaryof",
		"use spec.auth":                       "requirepass masterauth masteruser primaryauth primaryuser aclfile auth-pass auth-user",
		"use spec.redis.customCommandRenames": "rename-command",
		"pass it in spec.redis.command":       "loadmodule",
		"remove the line": "bind include daemonize cluster-enabled replica-announced " +
			"replica-announce-ip replica-announce-port slave-announce-ip slave-announce-port",
	} {
		for name := range strings.FieldsSeq(names) {
			advice[name] = fix
		}
	}
	return advice
}()

// parseConfig returns the good lines. Its errors do not quote values, which may be secret.
func parseConfig(field string, lines []string, check func(Line) error) (Config, error) {
	var config Config
	var errs []error
	for i, text := range lines {
		line, err := parseLine(text)
		if fix := reserved[line.Name]; fix != "" {
			err = fmt.Errorf("sets %s, which the operator must control: %s", line.Name, fix)
		} else if err == nil {
			err = check(line)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s[%d] %w", field, i, err))
			continue
		}
		config = append(config, line)
	}
	return config, errors.Join(errs...)
}

func redisConfig(lines []string) (Config, error) {
	config, err := parseConfig("spec.redis.customConfig", lines, func(line Line) error {
		n, err := strconv.Atoi(line.Value())
		switch {
		case line.Name == "user" && line.Args[0] == "default":
			return errors.New("changes the default user, which the operator must control: use spec.auth")
		case slices.Contains(Priority, line.Name) && (err != nil || n < 1):
			return errors.New("would leave no replica to promote: give a priority of 1 or more")
		case slices.Contains(MinReplicas, line.Name) && (err != nil || n < 0 || n > 100):
			return errors.New("must give a number from 0 to 100")
		case slices.Contains(MaxLag, line.Name) && (err != nil || n < 0):
			return errors.New("must give a number of seconds")
		case line.Name == "save" && len(strings.Fields(line.Value()))%2 != 0:
			return errors.New("must give pairs of seconds and changes")
		}
		return nil
	})
	// Lines of "save" add up in a file, but replace each other in CONFIG SET.
	save := Line{"save", []string{"900", "1", "300", "10"}}
	isSave := func(l Line) bool { return l.Name == "save" }
	if slices.ContainsFunc(config, isSave) {
		save.Args = nil
	}
	for _, line := range config {
		if isSave(line) && line.Value() == "" {
			save.Args = nil
		} else if isSave(line) {
			save.Args = append(save.Args, strings.Fields(line.Value())...)
		}
	}
	return append(Config{save}, slices.DeleteFunc(config, isSave)...), err
}

func sentinelConfig(s v1.SentinelSettings) (Config, error) {
	custom, err := parseConfig("spec.sentinel.customConfig", s.CustomConfig, func(line Line) error {
		if len(line.Args) != 1 {
			return errors.New("must be one option of SENTINEL SET and its value, such as 'down-after-milliseconds 2000'")
		}
		return nil
	})
	defaults := slices.DeleteFunc(Config{
		{"quorum", []string{strconv.Itoa(int(s.Replicas/2 + 1))}},
		{"down-after-milliseconds", []string{"5000"}},
		{"failover-timeout", []string{"10000"}},
		{"parallel-syncs", []string{"2"}},
	}, func(d Line) bool { return slices.ContainsFunc(custom, func(l Line) bool { return l.Name == d.Name }) })
	return append(defaults, custom...), err
}

// IdentityPrefix begins every [Group.Identity].
const IdentityPrefix = "redisfailover:"

// Identity is the syslog-ident of the group's Redis. It tells them from another
// group's, should one of those have come by the address of a pod that just died.
func (g *Group) Identity() string { return IdentityPrefix + g.Namespace + "/" + g.Name }

const configKey = "redis.conf"

func (g *Group) redisConfigMap() *corev1.ConfigMap {
	lines := []string{"dir /data", "protected-mode no", "tcp-keepalive 60", "repl-diskless-sync-delay 0", "syslog-ident " + g.Identity()}
	for _, line := range g.RedisConfig {
		switch {
		case line.Name == "save": // Before Redis 7, a line takes one pair.
			lines = append(lines, `save ""`)
			for pair := range slices.Chunk(line.Args, 2) {
				lines = append(lines, Line{"save", pair}.String())
			}
		case !slices.Contains(Priority, line.Name):
			lines = append(lines, line.String())
		}
	}
	lines = append(lines, "include /redis/pod.conf", "include /redis/auth.conf", "")
	return &corev1.ConfigMap{ObjectMeta: g.meta(g.RedisName(), Redis), Data: map[string]string{
		configKey: strings.Join(lines, "\n"), "persistence": g.RedisConfig.persistence(),
		"data.sh": dataScript, "start.sh": startScript, "ready.sh": readyScript, "stop.sh": stopScript,
	}}
}

// sentinelConfigMap names no master: a new Sentinel knows of none until the operator tells it.
func (g *Group) sentinelConfigMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: g.meta(g.SentinelName(), Sentinel), Data: map[string]string{
		"sentinel.conf": fmt.Sprintf("port %d\nprotected-mode no\n", sentinelPort),
	}}
}

// podConfigAnnotation holds the part of redis.conf that must not change during a
// pod's life, not even if its container restarts.
const podConfigAnnotation = "settle.dev/redis-config"

// podConfig has Redis start as a replica of itself that Sentinel may not promote. It
// then serves its data set, which may be empty or old, to no one until it is told to.
func (g *Group) podConfig() string {
	text := fmt.Sprintf("port %[1]d\nslaveof 127.0.0.1 %[1]d\nslave-priority 0\n", g.Spec.Redis.Port)
	for _, rename := range g.Spec.Redis.CustomCommandRenames {
		text += Line{"rename-command", []string{rename.From, rename.To}}.String() + "\n"
	}
	return text
}
